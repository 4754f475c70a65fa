# @package _global_
# gEBoost paper, Figs. 11 and 12: ensemble size
out: outputs/geboost_ensemble_size
hydra:
  sweeper:
    params:
      stream: nci,dblp,twitter
      learner: geboost,gboost,gboost_balanced,learnpp_cds,learnpp_nie
      ensemble_size: 5,10,15
