# @package _global_
# gEBoost paper, Figs. 7 to 10: label noise
out: outputs/geboost_noise
hydra:
  sweeper:
    params:
      stream: nci,dblp,twitter
      learner: geboost,gboost,gboost_balanced,learnpp_cds,learnpp_nie
      noise: 0,0.05,0.1,0.15
