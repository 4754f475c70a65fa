# @package _global_
# gEBoost paper, Fig. 6: each chunk's model alone
out: outputs/geboost_single_chunk
hydra:
  sweeper:
    params:
      stream: nci,dblp,twitter
      learner: geboost,gboost,gboost_balanced,learnpp_cds
      learner.drift_weight: false
      ensemble_size: 1
      noise: 0,0.05,0.1,0.15
