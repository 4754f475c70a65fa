# @package _global_
# gEBoost paper, Table III: the share of positives
out: outputs/geboost_imbalance
hydra:
  sweeper:
    params:
      stream: dblp
      learner: geboost,gboost,gboost_balanced,learnpp_cds,learnpp_nie
      stream.positive_rate: 0.05,0.1,0.163
