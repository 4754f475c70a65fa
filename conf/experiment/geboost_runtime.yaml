# @package _global_
# gEBoost paper, Fig. 15: time along each stream
out: outputs/geboost_runtime
hydra:
  sweeper:
    params:
      stream: nci,dblp,twitter
      learner: geboost,gboost,gboost_balanced,learnpp_cds,learnpp_nie
