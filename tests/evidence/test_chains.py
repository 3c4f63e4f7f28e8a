"""Following an event across companies."""

import pytest

import finspacy


@pytest.fixture
def season(empty, add):
    add("円安の進行により、鋼材価格が上昇しました。", id="news", kind="news", published="2024-04-01")
    for id_, company, text in [
        ("exporter", "1111", "円安により、営業利益は前期比25％増の50億円となりました。"),
        ("importer", "2222", "円高により、仕入コストが低下しました。"),
        ("builder", "3333", "鋼材価格の上昇により、営業利益は減少しました。"),
    ]:
        add(text, id=id_, company=company, published="2024-04-20")
    return empty


def test_chain_follows_an_effect_to_another_company(season):
    links = {link.document: link for link in finspacy.chain(season, "円安")}
    assert {document: link.step for document, link in links.items()} == {
        "news": 1,
        "exporter": 1,
        "builder": 2,
    }
    assert links["builder"].parent == links["news"].number
    assert (links["exporter"].tone, links["builder"].tone) == ("good", "bad")


def test_chain_goes_backwards_and_respects_the_date(season):
    links = finspacy.chain(season, "営業利益の減少", backwards=True)
    assert [(link.step, link.cause.text) for link in links] == [(1, "鋼材価格の上昇"), (2, "円安の進行")]
    assert [link.document for link in finspacy.chain(season, "円安", as_of="2024-04-10")] == ["news"]


def test_chain_says_who_was_helped_and_hurt_and_what_it_left_out(season, add):
    season.remove("news")
    add("円安による仕入コストの上昇により、営業利益は減少しました。", id="retailer", company="4444")
    found = finspacy.chain(season, "円安")
    assert [(link.company, link.value, link.change_percent) for link in found.helped] == [("1111", 5e9, 25)]
    assert [link.company for link in found.hurt] == ["4444"]
    first = finspacy.chain(season, "円安", limit=1)
    assert first.is_complete and first.left_out == sum(link.step == 1 for link in found) - 1
    assert "exporter" in {link.document for link in finspacy.chain(season, "fx")}


@pytest.mark.parametrize(
    "event, cause, is_link",
    [
        ("原材料高", "原料価格の高騰", True),
        ("原材料高", "鋼材価格や物流費の上昇", True),
        ("原材料価格の上昇", "資材高", True),
        ("原材料高", "原材料価格の下落", False),
        ("原材料高", "仕入高と売上高との差額", False),
        ("原材料高", "高品位原料炭の販売増加", False),
        ("中国", "中国経済の減速", True),
        ("中国", "中華のおかずの不振", False),
        ("中国", "中国地方の豪雨", False),
        ("円安", "円高の進行", False),
        ("円安", "円安の一服", False),
        ("為替", "円高の進行", True),
        ("インバウンド", "訪日客の減少", True),
    ],
)
def test_an_event_is_matched_by_meaning(empty, add, event, cause, is_link):
    add(f"{cause}により、営業利益は減少しました。", company="1111")
    assert bool(finspacy.chain(empty, event)) == is_link


def test_the_tone_is_the_drivers_and_not_the_sentences(empty, add):
    add(
        "原材料高騰によるコスト増もありましたが、値上げの浸透により、売上高は18.7％増となりました。",
        company="1111",
    )
    assert {link.sign for link in finspacy.chain(empty, "原材料高")} == {"hurt"}
    assert {link.sign for link in finspacy.chain(empty, "値上げ")} == {"helped"}


@pytest.mark.parametrize(
    "second, documents",
    [
        ({"company": "1111", "published": "2024-05-01"}, ["a", "b"]),
        ({"company": "1111", "published": "2024-02-01"}, ["a"]),  # another quarter's
        ({"company": "2222", "published": "2024-05-01"}, ["a"]),
        ({}, ["a"]),
    ],
)
def test_a_result_acts_only_on_its_own_company_and_period(empty, add, second, documents):
    add("円安により、売上高が増加しました。", id="a", company="1111", published="2024-05-01")
    add("売上高の増加により、営業利益が増加しました。", id="b", **second)
    assert [link.document for link in finspacy.chain(empty, "円安")] == documents


def test_the_balance_sheet_stays_out_unless_asked_for(empty, add):
    add("円安により、総資産は120億円増加しました。", company="1111")
    assert not finspacy.chain(empty, "円安")
    assert finspacy.chain(empty, "総資産の増加", backwards=True)


def test_short_events_are_found_in_a_large_store(nlp, empty):
    empty.add_many(nlp.pipe(["5Gの普及により、受注が増えた。", "大雪の影響により、客数が減った。"]))
    filler = nlp("値上げにより、利益が増えました。")._.fin.to_dict()
    empty.add_many(filler | {"id": str(n)} for n in range(450))
    causes = [finspacy.chain(empty, event)[0].cause.text for event in ("5G", "雪")]
    assert causes == ["5Gの普及", "大雪の影響"]
    assert not finspacy.chain(empty, "値上げ").is_complete
