"""esg: which sentences are about the environment, society or governance."""

from torch import nn

from finspacy import extend as fin


def make_head(width, dropout):
    return nn.ModuleDict({"pool": fin.SentenceVectors(width, dropout), "classify": nn.Linear(width, 1)})


def score_esg(examples, **_):
    ratios = fin.Ratios("esg_f1")
    for labels, doc in fin.labelled(examples):
        if "esg" in labels:
            wanted = fin.flagged(labels["sentences"], fin.flags(labels, labels["esg"]))
            found = fin.flagged(fin.sentence_offsets(doc), [s.custom["esg"] for s in doc._.fin.sentences])
            ratios.match("esg_f1", wanted, found, fin.contains_middle)
    return ratios.scores()


@fin.register_head("esg", make_head, score_esg, score_weights={"esg_f1": 1.0}, threshold=0.5)
class Esg(fin.HeadPipe):
    label_keys = ("esg",)  # a list of sentence numbers

    def logits(self, rows, layout):
        return self.head.classify(self.head.pool(rows, layout))[:, 0]  # [sentence]

    def read(self, rows, layout):
        return layout.by_doc(fin.probabilities(self.logits(rows, layout)) >= self.threshold)

    def write(self, doc, result):
        is_esg = [] if result is None else result.tolist()
        fin.set_custom(doc, "esg", document=sum(is_esg), sentences=is_esg)

    def loss(self, rows, layout, labels):
        targets = fin.sentence_targets(layout, labels, lambda gold: fin.flags(gold, gold["esg"]))
        return fin.flag_loss(self.logits(rows, layout), targets)
