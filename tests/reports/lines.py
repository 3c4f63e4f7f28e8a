"""Lines as `analyze`, `brief` and `chain` give them, written by hand so that no test rests on the weights."""

import csv
import io

import lxml.html

import finspacy

FILING = "売上高は、円安で輸出が伸びたため増加しました。"
NOTE = "通期は増益を予想する。売上が伸びているからだ。為替は読めない。"


def quote(text, part, offset=0):
    return {"start": offset + text.index(part), "end": offset + text.index(part) + len(part), "text": part}


def relation(text, cause, clue, effect, subject=None, offset=0):
    parts = {"cause": cause, "clue": clue, "effect": effect, "subject": subject}
    return {role: part and quote(text, part, offset) for role, part in parts.items()} | {"score": 0.9}


def evidence(**changes):
    found = relation(FILING, "円安で輸出が伸びた", None, "増加しました", "売上高", offset=100)
    del found["clue"]
    place = {"document": "q1", "source": "q1.pdf", "page": 3, "row": None, "heading": None}
    who = {"company": "999A", "name": "青葉", "published": "2024-05-10T15:00:00+09:00"}
    scores = {"similarity": 0.8, "relatedness": 0.4, "sentence": quote(FILING, FILING, 100)}
    return found | place | who | scores | changes


def analysis(**changes):
    return {
        "id": "f1",
        "text": FILING,
        "company": "999A",
        "published": "2024-05-10",
        "polarity": {"positive": 0.9, "neutral": 0.06, "negative": 0.04},
        "uncertainty": 0.02,
        "sentences": [quote(FILING, FILING) | {"salience": 1.0, "uncertainty": 0.02}],
        "relations": [
            relation(FILING, "円安", "で", "輸出が伸びた"),
            relation(FILING, "円安で輸出が伸びた", "ため", "増加しました", "売上高"),
        ],
        "forecasts": [],
    } | changes


def brief(found=None, **changes):
    weights = zip([f"{s}。" for s in NOTE.split("。")[:3]], (0.6, 0.3, 0.1), (0.1, 0.0, 0.9), strict=True)
    forecast = {"forecast": quote(NOTE, "通期は増益を予想する"), "reason": quote(NOTE, "売上が伸びている")}
    forecast |= {"score": 0.9, "evidence": [evidence()] if found is None else found, "no_evidence": "too old"}
    sentences = [quote(NOTE, s) | {"salience": a, "uncertainty": b} for s, a, b in weights]
    return analysis(id="n1", text=NOTE, sentences=sentences, relations=[], forecasts=[forecast]) | changes


def link(number, parent, **changes):
    return evidence(number=number, parent=parent, step=2 if parent else 1, tone=None, sign=None) | changes


def driver(text, words, sign, theme=None, status="actual"):
    return {"span": quote(text, words), "sign": sign, "theme": theme, "status": status, "score": 0.9}


def fact(text, words, metric, value=None, percent=None, **changes):
    direction = percent and ("up" if percent > 0 else "down")
    return {
        **{"span": quote(text, words), "item": quote(text, words), "metric": metric, "scope": None},
        **{"status": "actual", "earlier_period": False, "speaker": "company", "direction": direction},
        **{"value": value, "currency": value and "JPY", "change_percent": percent, "previous_value": None},
        **{"revision": None, "drivers": [], "score": 0.9},
    } | changes


def summary(facts, drivers, stated):
    own = {f["metric"]: f | {"source": "text"} for f in facts if f["status"] == "actual" and not f["scope"]}
    for metric, figure in stated.items():
        own[metric] = figure | {"direction": "up" if figure["value"] > figure["previous_value"] else "down"}
    keys = ("value", "direction", "change_percent", "source")
    return {metric: {key: figure[key] for key in keys} for metric, figure in own.items()} | {
        "guidance": next((f["revision"] for f in facts if f["revision"] and f["speaker"] == "company"), None),
        "themes": {driver["theme"]: driver["sign"] for driver in drivers if driver["theme"]},
    }


def with_facts(text, facts, drivers=(), **details):
    parts = [f"{part.strip()}。" for part in text.split("。")[:-1]]
    sentences = [quote(text, part) | {"salience": 1 / len(parts), "uncertainty": 0.0} for part in parts]
    results = {
        "facts": facts,
        "drivers": list(drivers),
        "summary": summary(facts, drivers, details.get("stated", {})),
    }
    return analysis(text=text, sentences=sentences, relations=[], **results) | details


def filing(company, name, sales, percent, revision=None, padding=0, **details):
    """Sales are in 億円, and `percent` is the change in profit. The tone is always positive."""
    whole = f"売上高は{sales}億円（前期比5％増）"
    profit = (
        f"営業利益は、円安の進行により、原材料高はあったものの、12億円（前期比{percent:+}％）となりました"
    )
    segment, outlook = "セグメント利益は3億円（同10％減）でした", "通期の営業利益は20億円を見込みます"
    filler = "".join(
        f"第{n}の施策として、お客様に喜ばれる店づくりに取り組みました。\n" for n in range(padding)
    )
    text = f"{filler}{whole}、{profit}。\n（菓子事業）\n猛暑で客足が鈍りました。{segment}。\n{outlook}。"
    drivers = [
        driver(text, "円安の進行", "helped", "fx"),
        driver(text, "原材料高", "hurt", "input_costs"),
        driver(text, "猛暑", "hurt", "weather"),
    ]
    facts = [
        fact(text, whole, "sales", sales * 10**8, 5.0),
        fact(text, profit, "operating_profit", 12 * 10**8, percent, drivers=drivers[:2]),
        fact(text, segment, "operating_profit", 3 * 10**8, -10.0, scope="菓子事業"),
        fact(text, outlook, "operating_profit", 20 * 10**8, status="forecast", revision=revision),
    ]
    relations = [relation(text, "猛暑", "で", "客足が鈍りました")]
    return with_facts(
        text, facts, drivers, id=f"{company}.pdf", company=company, name=name, relations=relations, **details
    )


def season(padding=0):
    return [
        filing("999A", "株式会社青葉", 900, 8.0, "raised", padding),
        filing("998A", "若草食品", 12000, -28.9, "cut", padding),
        filing("997A", "ＡＢＣ商会", 85, 110.0, None, padding),
    ]


def written(records, kind, format, stream=None, **options):
    stream = stream or io.BytesIO()
    finspacy.write(iter(records), kind, format, stream, **options)
    return stream.getvalue().decode()


def table(records, kind, **options):
    return list(csv.DictReader(io.StringIO(written(records, kind, "csv", **options)[1:], newline="")))


def page(records, kind, **options):
    return lxml.html.fromstring(written(records, kind, "html", **options))
