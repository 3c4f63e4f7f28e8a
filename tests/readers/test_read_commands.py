"""What the commands say about their inputs."""

import json

from typer.testing import CliRunner

from finspacy.cli import app


def test_what_is_left_out_is_counted_once_and_is_no_failure(write, tmp_path):
    for name in ("a.csv", "b.csv"):
        write(name, "日付,本文\n2/5/2024,円安により増益となった。\n合計,\n")
    result = CliRunner().invoke(app, ["analyze", str(tmp_path), "--day-first", "--format", "jsonl"])
    assert [json.loads(line)["published"] for line in result.stdout.splitlines()] == ["2024-05-02"] * 2
    assert result.stderr == f"{tmp_path}/a.csv, from row 3 and 1 other file: left out 2 rows with no text\n"
    assert result.exit_code == 0
