"""Finding evidence: why and fin_evidence."""

import pickle
from datetime import datetime, timedelta, timezone

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

import finspacy

FILING = """（建設機械事業）
北米の住宅着工が増えたことから、売上高は前期比20%増加しました。
（産業機械事業）
半導体向けの設備投資が冷え込んだことにより、売上高は前期比15%減少しました。
（全社）
鋼材価格の上昇により、営業利益は減少しました。"""
NOTE = "建機の売上が2割伸びているため、来期は増益を予想する。"
JAPAN = timezone(timedelta(hours=9))


@pytest.fixture
def store(nlp, tmp_path):
    with finspacy.EvidenceStore(tmp_path / "store.db", create=True) as store:
        store.add(nlp(finspacy.make_doc(nlp, FILING, id="q4", company="99990", published="2024/5/1")))
        yield store


def briefer(path, **config):
    nlp = finspacy.load("ja", only=["fin_forecast"])
    nlp.add_pipe("fin_evidence", config={"store": str(path), **config})
    return nlp


@pytest.mark.parametrize(
    "reason, cause",
    [
        ("建機は2割の増収", "北米の住宅着工が増えた"),
        ("産業機械が減収", "半導体向けの設備投資が冷え込んだ"),
        ("OPが落ち込んだ", "鋼材価格の上昇"),
        ("なぜ営業減益なのか？", "鋼材価格の上昇"),
    ],
)
def test_why_understands_shorthand_and_headings(store, reason, cause):
    best = finspacy.why(store, reason, company=9999)[0]
    assert (best.document, best.cause.text) == ("q4", cause)
    assert 0 < best.similarity <= 1 and 0 <= best.relatedness <= 1


@pytest.mark.parametrize(
    "reason", ["営業利益が増加した", "ホテルの客室単価が高い", '"* NEAR( 猫 OR', "。", "結論"]
)
def test_why_abstains(store, reason):
    answer = finspacy.why(store, reason)
    assert not answer and "no passage" in answer.no_evidence


def test_why_names_the_filter_that_left_nothing(store):
    assert "company 1111" in finspacy.why(store, "営業減益", company="1111").no_evidence
    assert "120 days to 2025-01-01" in finspacy.why(store, "営業減益", as_of="2025-01-01").no_evidence
    assert finspacy.why(store, "営業減益", as_of="2025-01-01", days=None)


def test_an_answer_that_may_be_another_companys_says_so(nlp, store):
    assert "--company" in finspacy.why(store, "他社の営業減益").caution
    assert finspacy.why(store, "営業減益", company="9999").caution is None
    store.add(nlp(finspacy.make_doc(nlp, FILING, id="news", kind="News")))
    for answer in (finspacy.why(store, "営業減益", "1111"), finspacy.chain(store, "鋼材価格の上昇", "1111")):
        assert answer and "no document of company 1111" in answer.caution


def test_a_stored_name_stands_for_its_company(empty, add):
    add(FILING, id="coded", company="1111", name="架空工業株式会社")
    add(FILING, id="named", name="仮想商事")
    add(FILING, id="guessed", name="空想電機", name_is_guessed=True)
    for company, documents in [("(株)架空工業", {"coded"}), ("仮想商事", {"named"}), ("空想電機", set())]:
        assert {evidence.document for evidence in finspacy.why(empty, "営業減益", company)} == documents
        assert {document["id"] for document in empty.documents(company)} == documents
    assert "it has 架空工業株式会社 (1111)" in finspacy.why(empty, "営業減益", "架空").no_evidence
    add(FILING, id="twin", company="2222", name="架空工業")
    with pytest.raises(finspacy.FinspacyError, match="name of 1111 and 2222"):
        finspacy.why(empty, "営業減益", "架空工業")


def test_a_document_of_unknown_company_serves_no_company(empty, add):
    add(FILING, id="unknown")
    add(FILING, id="news on a rival", company="2222", kind="news")
    for answer in (finspacy.why(empty, "営業減益", "1111"), finspacy.chain(empty, "鋼材価格の上昇", "1111")):
        assert not answer and "1 stored document has no company" in answer.no_evidence


@pytest.mark.parametrize(
    "text, published, cited",
    [
        (NOTE, "2024-05-10", {"q4"}),
        (NOTE, "2024-05-01", set()),  # nothing tells the two apart
        (NOTE + FILING.splitlines()[-1], "2024-05-10", set()),  # a later version of it
    ],
)
def test_a_note_may_share_its_id_with_a_filing(store, text, published, cited):
    nlp = briefer(store.path)
    doc = nlp(finspacy.make_doc(nlp, text, id="q4", company="9999", published=published))
    assert {evidence.document for evidence in doc._.fin.forecasts[0].evidence} == cited


def test_a_repeated_passage_is_shown_once_from_the_latest(nlp, store):
    store.add(
        nlp(finspacy.make_doc(nlp, "四半期報告\n" + FILING, id="q1", company="9999", published="2024-08-01"))
    )
    assert [e.document for e in finspacy.why(store, "営業減益") if e.cause.text == "鋼材価格の上昇"] == ["q1"]


def test_a_large_store_is_searched_through_its_index(nlp, store):
    filler = nlp("天候不順により、来店客数が伸び悩みました。")._.fin.to_dict()
    for company in (None, "9999", "1000"):
        store.add_many(filler | {"id": f"{company}-{n}", "company": company} for n in range(300))
    for company in (None, "9999"):
        assert finspacy.why(store, "OPが落ち込んだ", company)[0].cause.text == "鋼材価格の上昇"


def test_a_saved_pipeline_finds_evidence(store, tmp_path):
    briefer(store.path).to_disk(tmp_path / "saved")
    loaded = spacy.load(tmp_path / "saved")
    note = finspacy.make_doc(loaded, NOTE, company="9999.T", published="2024-05-01")
    docs = [
        loaded(note.copy()),
        pickle.loads(pickle.dumps(loaded))(note.copy()),
        *loaded.pipe([note], n_process=2),
    ]
    assert [doc._.fin.forecasts[0].evidence[0].heading.text for doc in docs] == ["（建設機械事業）"] * 3


def test_fin_evidence_says_what_it_lacks(store):
    nlp = spacy.blank("ja")
    with pytest.raises(finspacy.FinspacyError, match="needs a store"):
        nlp.add_pipe("fin_evidence")
    nlp.add_pipe("fin_evidence", config={"store": str(store.path)})
    with pytest.raises(finspacy.FinspacyError, match="fin_forecast"):
        nlp(NOTE)


def moment(published):
    parsed = datetime.fromisoformat(published if "T" in published else f"{published}T23:59:59.999999")
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=JAPAN)


DATES = [
    None,
    "2023-11-01",
    "2024-05-01",
    "2024-05-01T15:00:00",
    "2024-05-01T16:00:00+00:00",
    "2024-05-02",
    "2999-01-01",
]
identities = st.tuples(st.sampled_from([None, "1111", "2222"]), st.sampled_from(DATES))
kinds = st.sampled_from([None, "news"])


@pytest.fixture(scope="module")
def world(nlp, tmp_path_factory):
    store = finspacy.EvidenceStore(tmp_path_factory.mktemp("world") / "store.db", create=True)
    return store, briefer(store.path, limit=99), nlp(FILING)._.fin.to_dict(), nlp(NOTE)._.fin.to_dict()


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(documents=st.lists(st.tuples(identities, kinds), max_size=4), note=identities)
def test_no_evidence_breaks_the_rules_of_time_and_identity(world, documents, note):
    store, nlp, filing, own_text = world
    company, published = note
    store.remove(document["id"] for document in store.documents())
    store.add(filing | {"id": "note", "company": company, "published": published})
    store.add(own_text | {"id": "copy", "company": company, "published": published})
    for n, ((code, date), kind) in enumerate(documents):
        store.add(filing | {"id": str(n), "company": code, "published": date, "kind": kind})

    def may_serve(identity, kind):
        code, date = identity
        if code != company and (code, kind) != (None, "news"):
            return False
        if published is None:
            return date is None or moment(date) <= datetime.now(JAPAN)
        return date is not None and timedelta(0) <= moment(published) - moment(date) <= timedelta(120)

    allowed = {str(n) for n, identity in enumerate(documents) if may_serve(*identity)}
    [forecast] = nlp(
        finspacy.make_doc(nlp, NOTE, id="note", company=company, published=published)
    )._.fin.forecasts
    assert {evidence.document for evidence in forecast.evidence} <= allowed
    assert bool(forecast.evidence) == bool(allowed)
    for evidence in forecast.evidence:
        for quote in (evidence.cause, evidence.effect, evidence.sentence, evidence.heading, evidence.context):
            assert FILING[quote.start : quote.end] == quote.text


def test_one_wording_under_two_headings_is_two_passages(nlp, store):
    for segment, date in [("自動車", "2024-05-01"), ("半導体", "2024-05-03")]:
        text = f"（{segment}事業）\n需要の回復により、増収となりました。"
        store.add(nlp(finspacy.make_doc(nlp, text, id=segment, company="1111", published=date)))
    assert "自動車" in [found.document for found in finspacy.why(store, "自動車事業が増収", "1111")]


@pytest.mark.parametrize("wording", ["の売上が伸び悩んだ", "が苦戦", "は振るわず", "の販売が厳しい"])
def test_a_rise_never_explains_a_fall(empty, add, wording):
    add("鉱山機械は、資源高により、売上が増加しました。", company="1111")
    add("鉱山機械は、資源安により、売上が減少しました。", company="2222")
    assert not finspacy.why(empty, f"鉱山機械{wording}", "1111")
    assert [found.cause.text for found in finspacy.why(empty, f"鉱山機械{wording}", "2222")] == ["資源安"]


@pytest.mark.parametrize("wording, cause", [("がかさんだ", "軽油価格の上昇"), ("を抑えた", "共同配送の導入")])
def test_a_cost_is_explained_in_its_own_direction(empty, add, wording, cause):
    add("物流費は、軽油価格の上昇により、前期に比べ増加しました。", company="1111")
    add("物流費は、共同配送の導入により、前期に比べ減少しました。", company="2222")
    assert [found.cause.text for found in finspacy.why(empty, f"物流費{wording}")] == [cause]


@pytest.mark.parametrize(
    "layout", ["（{}）\n{}により、減益となりました。\n", "{}は、{}により、減益となりました。"]
)
def test_a_segment_gets_only_its_own_causes(empty, add, layout):
    add(
        layout.format("食品事業", "小麦価格の高騰") + layout.format("物流事業", "燃料費の上昇"),
        company="1111",
    )
    assert [found.cause.text for found in finspacy.why(empty, "物流事業が減益", "1111")] == ["燃料費の上昇"]


def test_a_result_is_explained_by_a_result_and_a_forecast_by_a_forecast(empty, add):
    text = "当期は、円安により、営業利益が増加しました。"
    text += "来期は、新工場の稼働により、営業利益の増加を見込んでおります。"
    add(text, company="1111")
    assert finspacy.why(empty, "営業利益が増えた", "1111")[0].cause.text == "円安"
    assert finspacy.why(empty, "来期は営業増益の見通し", "1111")[0].cause.text == "新工場の稼働"


def test_bookkeeping_is_cited_only_when_asked_for(empty, add):
    text = "純資産は、当期純利益の計上により、12億円増加しました。"
    text += "収益認識に関する会計基準の適用により、売上高は3億円減少しました。"
    add(text, company="1111")
    assert not finspacy.why(empty, "純利益が増えた", "1111") and not finspacy.why(empty, "減収", "1111")
    assert finspacy.why(empty, "純資産が増えた", "1111")[0].cause.text == "当期純利益の計上"
    assert finspacy.why(empty, "会計基準の適用で売上高が減少", "1111")


def test_an_early_date_is_searched_behind_many_later_pairs(nlp, store):
    later = nlp("円高により、営業利益は減少しました。")._.fin.to_dict() | {"published": "2024-09-01"}
    early = nlp("天候不順により、客数が減りました。")._.fin.to_dict() | {"published": "2024-05-01"}
    store.add_many((early if n < 300 else later) | {"id": str(n), "company": f"C{n}"} for n in range(2_000))
    assert finspacy.why(store, "営業利益の減少", as_of="2024-06-01")[0].document == "q4"


def test_english_evidence_agrees_in_direction(nlp_en, tmp_path):
    text = (
        "Pump sales fell 9% due to deferred refinery work. Valve sales rose 4%, driven by municipal orders."
    )
    with finspacy.EvidenceStore(tmp_path / "en.db", create=True, lang="en") as store:
        store.add(nlp_en(finspacy.make_doc(nlp_en, text, company="ACME")))
        assert (
            finspacy.why(store, "Why is pump revenue weak?", "acme")[0].cause.text == "deferred refinery work"
        )
        assert not finspacy.why(store, "Pump sales are booming", "acme")
