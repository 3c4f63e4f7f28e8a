title: finspacy
description: Trains the pipelines. docs/training.md explains each step.

vars:
  lang: ja
  gpu: -1
  assets: assets
  work: work
  models: finspacy/models
  # The commit whose weights training starts from, or "shipped" for the installed ones.
  release: ba33cb0
  # These are the Japanese settings. The `english` command below has the English ones.
  general_vectors: ja_ginza
  pretraining_steps: 7000
  steps: 7000
  ranker_share: 1  # of the ranker's generated examples
  distilled: "null"  # or the file that `distil` wrote
  distilled_passages: 0  # 0 is all of them
  if_worse: refuse  # or "replace": what `package` does with weights that score worse than those that ship
  # For English: --vars.encoder FacebookAI/roberta-base --vars.questions squad11_dev
  encoder: tohoku-nlp/bert-base-japanese-v3
  questions: jaquad
  transformer_batch: 3200  # words
  transformer_precision: auto
  transformer_steps: 1000
  question_steps: 200
  # The papers' experiments: paper, recorded (as in docs/papers) or tiny.
  settings: paper
  # Labelled 決算短信, which cannot be distributed. Without them, their figures are "not measured".
  tanshin: ../shared/labels/causal_ja_tanshin.jsonl

assets:
  - dest: assets/corpora/economy_watchers.tar.gz
    url: https://codeload.github.com/retarfi/economy-watchers-survey/tar.gz/3a7c7194e2b19294fc4bdf7630177b1fd115f634
    description: Economy Watchers Survey (Cabinet Office), CC BY 4.0
  - dest: assets/corpora/chabsa.tar.gz
    url: https://codeload.github.com/sinjorjob/chABSA-dataset/tar.gz/9d33ef953acb0e1089ce3d33869a0dc8f94806b4
    description: chABSA securities reports (TIS), CC BY 4.0
  - dest: assets/corpora/beige_book.tar.gz
    url: https://codeload.github.com/oscarsuen/beige-book/tar.gz/9631d312a7f14a2259edc3eee45dc74acfe62fc0
    description: The Beige Book (Federal Reserve)
  - dest: assets/corpora/jfinteb.tar.gz
    url: https://codeload.github.com/retarfi/JFinTEB/tar.gz/98464385ff9a0dc3cb16c537a9281f692a42eac6
    description: JFinTEB, only to keep its dev and test texts out of training
  - dest: assets/corpora/edinet_reports.tar.gz
    url: https://codeload.github.com/nlp-for-japanese-securities-reports/ufo-2024/tar.gz/e419149f179256d69ea0293e1e807be33e59f08b
    description: Securities reports from EDINET (Financial Services Agency), Public Data License 1.0
  - dest: assets/corpora/sec_reports.tar.gz
    url: https://codeload.github.com/alphanome-ai/sec-parser-test-data/tar.gz/3ebd96ca3ed1be529929d8bb4e1ad313dc59d0ce
    description: 10-Ks and 10-Qs, public records of the SEC
  - dest: assets/corpora/jawikinews.tar.gz
    url: https://codeload.github.com/tm4roon/jawikinews-headline-dataset/tar.gz/cfdf15830a6bd3f734cd4bdac3b7692e23825988
    description: Japanese Wikinews, CC BY 2.5
  # For research and evaluation only; `spacy project assets --extra` fetches them.
  - dest: assets/corpora/jaquad.tar.gz
    url: https://codeload.github.com/SkelterLabsInc/JaQuAD/tar.gz/23f5d72cc273c49b35e2d9efe0f51757aa1770bd
    description: JaQuAD, CC BY-SA 3.0
    extra: true
  - dest: assets/corpora/squad11_dev.tar.gz
    url: https://codeload.github.com/ngoquanghuy99/SQuAD-T5/tar.gz/76db83c2a38abebe2dea45288f6d6533b83037f3
    description: SQuAD 1.1 dev, CC BY-SA 4.0
    extra: true
  - dest: assets/corpora/wcb_uncertainty.tar.gz
    url: https://codeload.github.com/gtfintechlab/WorldCentralBanks/tar.gz/912be0d3bd384639f65393acb2cad44709c72a6e
    description: World Central Banks, CC BY-NC-SA 4.0
    extra: true
  - dest: assets/corpora/financial_phrasebank.tar.gz
    url: https://codeload.github.com/pkatwate/finBERT/tar.gz/5ca56265657fe3fc2fd6c3576aa3933f61b7a5bc
    description: Financial PhraseBank, non-commercial
    extra: true
  - dest: assets/corpora/fcr_analyst.tar.gz
    url: https://codeload.github.com/oyarsa/event_extraction/tar.gz/b6677601c433e986ab06a260c285f2df82faafb7
    description: Causes in analysts' reports (Yang and others), CC BY-NC-SA 4.0
    extra: true
  - dest: assets/corpora/numclaim.tar.gz
    url: https://codeload.github.com/gtfintechlab/fin-num-claim/tar.gz/167f21a34920b4eb7b00996ccb7d1ce2b14b46e0
    description: Numerical claims in analysts' reports (Shah and others), CC BY-NC 4.0
    extra: true
  - dest: assets/corpora/japan_epu.tar.gz
    url: https://codeload.github.com/tn-shi/MADS-Milestone-II/tar.gz/7f27b1a99b555af1cada67c2b1349bd5655c092d
    description: The published Japanese EPU index
    extra: true
  - dest: assets/corpora/epu_index.tar.gz
    url: https://codeload.github.com/janvoss/Wirtschaftspolitik/tar.gz/09128709b089048d36f981084bffe7f62eada1ab
    description: The published US EPU index
    extra: true
  - dest: assets/corpora/movie_rationales.tar.gz
    url: https://codeload.github.com/yezhang-xiaofan/Rationale-CNN/tar.gz/724f528851df593e239436a6d582f5b790397318
    description: Movie reviews with the rationales that people marked (Zaidan and others); no licence stated
    extra: true
  - dest: assets/corpora/car_recall_causality.tar.gz
    url: https://codeload.github.com/nlp-titech/jp-car-recall/tar.gz/d2a5b126e3d35711af2261d6494ebcb5ac583723
    description: Vehicle recall notices (Kuo, Ma and Okazaki), CC BY 4.0
    extra: true
  - dest: assets/corpora/fincausal2025.tar.gz
    url: https://codeload.github.com/yemen2016/FinCausal-2025/tar.gz/f71291f5a9e4b3fd9e4e0267a5e71083dfff7b12
    description: FinCausal 2025; no licence stated
    extra: true
  - dest: assets/corpora/reuters21578.tar.gz
    url: https://codeload.github.com/kchopra456/Reuters-21578/tar.gz/85802cb1835ad4aafa2cbae3e7baa99ca0414a7d
    description: Reuters-21578, for research only
    extra: true
  - dest: assets/corpora/tdnet_qualitative_html.tar.gz
    url: https://codeload.github.com/JapanExchangeGroup/FinancialResultsHTML-DataExtraction/tar.gz/0165b4049062009ba35d494d2a38afb1117ea9f8
    description: 決算短信 as JPX collected them, only to be timed on
    extra: true

workflows:
  all: [unpack, release, convert, tokens, pretrain, start, train, facts, topics, ranker, evaluate, package]
  teacher: [unpack, convert, train_transformer, distil]
  transformer: [unpack, convert, train_transformer, evaluate_transformer, package_transformer]
  # The general questions are share-alike, and so may the result be.
  two_step: [unpack, convert, questions, first_step, second_step, evaluate_transformer, package_transformer]
  yamaoka: [unpack, yamaoka_survey, yamaoka_movies]
  takamine: [unpack, takamine_orders, takamine_clues, takamine_patterns, takamine_evidence]
  kuwana: [unpack, kuwana_negatives]
  figures: [unpack, accuracy_figures, speed_figures]

commands:
  - name: unpack
    help: Unpack the downloaded corpora, leaving those that are already there
    script:
      - python -m recipes unpack ${vars.assets}/corpora

  - name: convert
    help: Restore the labels' text, and split the polarity sets
    script:
      - python -m recipes convert ${vars.lang} ${vars.assets} ${vars.work}/${vars.lang}/corpus
    deps: ["${vars.assets}/labels/${vars.lang}"]
    outputs: ["${vars.work}/${vars.lang}/corpus"]

  - name: release
    help: Fetch the last release's weights from git
    script:
      - python -m recipes release ${vars.lang} ${vars.release} ${vars.work}/${vars.lang}/release
    outputs: ["${vars.work}/${vars.lang}/release"]

  - name: tokens
    help: Tokenise the pretraining text, and add its words to the word table
    script:
      - >-
        python -m recipes tokens ${vars.lang} ${vars.assets} ${vars.work}/${vars.lang}/release ${vars.work}/${vars.lang}
        --general ${vars.general_vectors}
    deps: ["${vars.work}/${vars.lang}/release"]
    outputs: ["${vars.work}/${vars.lang}/more_words.safetensors", "${vars.work}/${vars.lang}/tokens.npz"]

  - name: pretrain
    help: Teach a new encoder to fill in masked words, and to imitate the last release's
    script:
      - >-
        python -m recipes pretrain ${vars.work}/${vars.lang}/release ${vars.work}/${vars.lang} ${vars.work}/${vars.lang}/pretrained
        --steps ${vars.pretraining_steps} --gpu-id ${vars.gpu}
    deps: ["${vars.work}/${vars.lang}/more_words.safetensors", "${vars.work}/${vars.lang}/tokens.npz"]
    outputs: ["${vars.work}/${vars.lang}/pretrained"]

  - name: start
    help: Add the labelled text's words to that encoder, and fit the last release's heads to it
    script:
      - >-
        python -m recipes start ${vars.lang} ${vars.work}/${vars.lang}/release ${vars.work}/${vars.lang}/pretrained
        ${vars.work}/${vars.lang}/corpus/train ${vars.work}/${vars.lang}/start --general ${vars.general_vectors}
    deps: ["${vars.work}/${vars.lang}/pretrained", "${vars.work}/${vars.lang}/corpus"]
    outputs: ["${vars.work}/${vars.lang}/start"]

  - name: train
    help: Train the encoder and its heads together, calibrate them on dev, and save the pipeline
    script:
      - >-
        python -m finspacy.training train configs/small_${vars.lang}.cfg ${vars.work}/${vars.lang}
        --code recipes/recombination.py --corpora.train.augmenter recipes.Recombine.v1
        --paths.train ${vars.work}/${vars.lang}/corpus/train --paths.dev ${vars.work}/${vars.lang}/corpus/dev
        --paths.encoder ${vars.work}/${vars.lang}/start/encoder.safetensors --paths.heads ${vars.work}/${vars.lang}/start
        --paths.distilled ${vars.distilled} --steps ${vars.steps} --gpu-id ${vars.gpu}
    deps:
      - configs/small_${vars.lang}.cfg
      - ${vars.work}/${vars.lang}/corpus
      - ${vars.work}/${vars.lang}/start
    outputs: ["${vars.work}/${vars.lang}/pipeline"]

  - name: evaluate
    help: Score the pipeline on the test splits
    script:
      - >-
        python -m finspacy.training evaluate ${vars.work}/${vars.lang}/pipeline
        ${vars.work}/${vars.lang}/corpus/test --output ${vars.work}/${vars.lang}/metrics.json --gpu-id ${vars.gpu}
    deps: ["${vars.work}/${vars.lang}/pipeline", "${vars.work}/${vars.lang}/corpus"]
    outputs: ["${vars.work}/${vars.lang}/metrics.json"]

  - name: facts
    help: Train the head of fin_facts further, on the finished encoder
    script:
      - >-
        python -m recipes facts ${vars.work}/${vars.lang}/pipeline ${vars.work}/${vars.lang}/corpus/train
        ${vars.work}/${vars.lang}/weights
    deps: ["${vars.work}/${vars.lang}/checkpoints", "${vars.work}/${vars.lang}/corpus"]
    outputs: ["${vars.work}/${vars.lang}/weights/fin_facts.safetensors"]

  - name: topics
    help: Fit the topics of fin_uncertainty, on the finished encoder
    script:
      - >-
        python -m recipes topics ${vars.work}/${vars.lang}/pipeline ${vars.work}/${vars.lang}/corpus/train
        ${vars.work}/${vars.lang}/weights
    deps: ["${vars.work}/${vars.lang}/checkpoints", "${vars.work}/${vars.lang}/corpus"]
    outputs: ["${vars.work}/${vars.lang}/weights/fin_uncertainty.safetensors"]

  - name: ranker
    help: Train the evidence ranker on the pairs that the pipeline finds
    script:
      - python -m recipes ranker ${vars.assets} ${vars.lang} ${vars.work}/${vars.lang}/weights --share ${vars.ranker_share}
    deps: ["${vars.work}/${vars.lang}/pipeline", "${vars.assets}/labels/reasons", "${vars.assets}/labels/movements"]
    outputs: ["${vars.work}/${vars.lang}/weights/fin_evidence.safetensors"]

  - name: package
    help: Make these the weights that ship, unless they score worse on dev than those that do
    script:
      - >-
        python -m recipes package ${vars.lang} ${vars.work}/${vars.lang}/weights ${vars.work}/${vars.lang}/corpus/dev
        ${vars.models}/${vars.lang} --if-worse ${vars.if_worse} --gpu-id ${vars.gpu}

  - name: wheel
    help: Build the pipeline as a package of its own, ja_finspacy or en_finspacy
    script:
      - python -m spacy package ${vars.work}/${vars.lang}/pipeline ${vars.work}/${vars.lang} --build wheel --force
    deps: ["${vars.work}/${vars.lang}/pipeline"]

  - name: english
    help: Run `all` with the settings of the shipped English weights
    script:
      - >-
        python -m spacy project run all . --vars.lang en --vars.gpu ${vars.gpu} --vars.work ${vars.work}
        --vars.general_vectors sentence-transformers/all-MiniLM-L6-v2 --vars.pretraining_steps 4500 --vars.steps 3000

  - name: smoke
    help: Run the whole workflow on tiny fixtures
    script:
      - >-
        python -m spacy project run all . --force --vars.assets tests/fixtures/assets --vars.work ${vars.work}/smoke
        --vars.models ${vars.work}/smoke/models --vars.general_vectors none --vars.release shipped
        --vars.pretraining_steps 2 --vars.steps 3 --vars.ranker_share 0.01

  - name: train_transformer
    help: Fine-tune a Hugging Face encoder and the five heads together
    script:
      - >-
        python -m finspacy.training train configs/transformer_${vars.lang}.cfg ${vars.work}/${vars.lang}/transformer
        --paths.train ${vars.work}/${vars.lang}/corpus/train --paths.dev ${vars.work}/${vars.lang}/corpus/dev
        --paths.encoder ${vars.encoder} --training.batcher.size ${vars.transformer_batch}
        --components.fin_transformer.model.precision ${vars.transformer_precision}
        --steps ${vars.transformer_steps} --gpu-id ${vars.gpu}
    deps: ["configs/transformer_${vars.lang}.cfg", "${vars.work}/${vars.lang}/corpus"]
    outputs: ["${vars.work}/${vars.lang}/transformer/pipeline"]

  - name: distil
    help: Have the transformer label public text, for `train`
    script:
      - >-
        python -m recipes distil ${vars.work}/${vars.lang}/transformer/pipeline
        ${vars.work}/${vars.lang}/corpus/unlabelled/passages.jsonl ${vars.work}/${vars.lang}/distilled.jsonl
        --most ${vars.distilled_passages} --gpu-id ${vars.gpu}
    deps: ["${vars.work}/${vars.lang}/transformer/pipeline", "${vars.work}/${vars.lang}/corpus"]
    outputs: ["${vars.work}/${vars.lang}/distilled.jsonl"]

  - name: questions
    help: Convert the general questions, which `spacy project assets --extra` fetches
    script:
      - >-
        python -m recipes questions ${vars.lang} ${vars.assets}/corpora/${vars.questions}
        ${vars.work}/${vars.lang}/questions
    outputs: ["${vars.work}/${vars.lang}/questions"]

  - name: first_step
    help: Teach the encoder and the reason reader general questions
    script:
      - >-
        python -m spacy train configs/transformer_${vars.lang}.cfg --output ${vars.work}/${vars.lang}/transformer/first_step
        --paths.train ${vars.work}/${vars.lang}/questions/train --paths.dev ${vars.work}/${vars.lang}/questions/dev
        --paths.encoder ${vars.encoder} --training.max_steps ${vars.question_steps}
        --training.optimizer.learn_rate.warmup_steps 20
        --training.optimizer.learn_rate.total_steps ${vars.question_steps} --gpu-id ${vars.gpu}
    deps: ["configs/transformer_${vars.lang}.cfg", "${vars.work}/${vars.lang}/questions"]
    outputs: ["${vars.work}/${vars.lang}/transformer/first_step/model-last"]

  - name: second_step
    help: As train_transformer, but from the first step's weights
    script:
      - >-
        python -m finspacy.training train configs/transformer_${vars.lang}.cfg ${vars.work}/${vars.lang}/transformer
        --paths.train ${vars.work}/${vars.lang}/corpus/train --paths.dev ${vars.work}/${vars.lang}/corpus/dev
        --paths.start ${vars.work}/${vars.lang}/transformer/first_step/model-last
        --paths.encoder ${vars.encoder} --training.batcher.size ${vars.transformer_batch}
        --components.fin_transformer.model.precision ${vars.transformer_precision}
        --steps ${vars.transformer_steps} --gpu-id ${vars.gpu}
    deps:
      - configs/transformer_${vars.lang}.cfg
      - ${vars.work}/${vars.lang}/corpus
      - ${vars.work}/${vars.lang}/transformer/first_step/model-last
    outputs: ["${vars.work}/${vars.lang}/transformer/pipeline"]

  - name: evaluate_transformer
    help: Score the transformer pipeline on the test splits
    script:
      - >-
        python -m finspacy.training evaluate ${vars.work}/${vars.lang}/transformer/pipeline
        ${vars.work}/${vars.lang}/corpus/test --output ${vars.work}/${vars.lang}/transformer/metrics.json --gpu-id ${vars.gpu}
    deps: ["${vars.work}/${vars.lang}/transformer/pipeline", "${vars.work}/${vars.lang}/corpus"]
    outputs: ["${vars.work}/${vars.lang}/transformer/metrics.json"]

  - name: package_transformer
    help: Build a wheel of the transformer pipeline
    script:
      - >-
        python -m spacy package ${vars.work}/${vars.lang}/transformer/pipeline ${vars.work}/${vars.lang}/transformer
        --build wheel --force
    deps: ["${vars.work}/${vars.lang}/transformer/pipeline"]

  - name: accuracy_figures
    help: Score the shipped weights, and rewrite docs/accuracy.md and the README's scores
    script:
      - python -m benchmarks.accuracy --assets ${vars.assets} --work ${vars.work} --tanshin ${vars.tanshin}
      - python -m benchmarks.facts --assets ${vars.assets}

  - name: speed_figures
    help: Time the pipelines and commands, and rewrite docs/speed.md and the README's speeds
    script:
      - python -m benchmarks.speed --assets ${vars.assets} --work ${vars.work}
      - python -m benchmarks.components --assets ${vars.assets} --work ${vars.work}
      - python -m benchmarks.commands --assets ${vars.assets} --work ${vars.work}
      - python -m benchmarks.store --assets ${vars.assets} --work ${vars.work}

  - name: release_speed
    help: Time the pipelines in turns with those of the last release, and rewrite that table of docs/speed.md
    script:
      - python -m benchmarks.release --assets ${vars.assets}

  # These have no outputs, so they always run: each resumes from the results that it has kept.
  - name: yamaoka_survey
    help: Table 1 on the survey
    script:
      - python -m experiments.yamaoka.survey --settings ${vars.settings} --assets ${vars.assets} --work ${vars.work} --gpu-id ${vars.gpu}

  - name: yamaoka_movies
    help: Table 1 on movie reviews
    script:
      - python -m experiments.yamaoka.movies --settings ${vars.settings} --assets ${vars.assets} --work ${vars.work} --gpu-id ${vars.gpu}

  - name: takamine_orders
    help: Table 1, the orders of fine-tuning
    script:
      - python -m experiments.takamine.orders --settings ${vars.settings} --assets ${vars.assets} --work ${vars.work} --gpu-id ${vars.gpu}

  - name: takamine_clues
    help: Table 2, which clues are causal
    script:
      - python -m experiments.takamine.clues --settings ${vars.settings} --assets ${vars.assets} --work ${vars.work} --gpu-id ${vars.gpu}

  - name: takamine_patterns
    help: Sakaji's patterns beside fin_causal
    script:
      - python -m experiments.takamine.patterns --settings ${vars.settings} --assets ${vars.assets} --work ${vars.work} --gpu-id ${vars.gpu}

  - name: takamine_evidence
    help: Section 5, ranking the evidence
    script:
      - python -m experiments.takamine.evidence --settings ${vars.settings} --assets ${vars.assets} --work ${vars.work} --gpu-id ${vars.gpu}

  - name: kuwana_negatives
    help: Tables 2 and 3, the ways of drawing negatives
    script:
      - python -m experiments.kuwana.negatives --settings ${vars.settings} --assets ${vars.assets} --work ${vars.work} --gpu-id ${vars.gpu}
