import io
import zipfile

import pytest

from finspacy.errors import InputError
from finspacy.readers import read


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def zipped():
    def zipped(members):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, member in members.items():
                archive.writestr(name, member)
        return content.getvalue()

    return zipped


@pytest.fixture
def refusal():
    """The message with which a file is refused, after checking that it is one line and names the file."""

    def refusal(path, **options):
        with pytest.raises(InputError) as raised:
            list(read(path, **options))
        message = str(raised.value)
        assert message.startswith(str(path)) and "\n" not in message
        return message.removeprefix(str(path))

    return refusal


@pytest.fixture
def word(write, zipped):
    """A Word file, from the XML of its body and of other parts."""

    def word(body, **parts):
        parts = {"document": f"<w:body>{body}</w:body>"} | parts
        root = '<w:{0} xmlns:w="urn:w">{1}</w:{0}>'
        return write(
            "note.docx", zipped({f"word/{name}.xml": root.format(name, xml) for name, xml in parts.items()})
        )

    return word
