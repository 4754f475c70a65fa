# @package _global_
# gEBoost against gBoost on generated graphs, with and without noise; needs no download
stream:
  length: 5000
out: outputs/quickstart
hydra:
  sweeper:
    params:
      learner: geboost,gboost
      noise: 0,0.15
