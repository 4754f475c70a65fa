# @package _global_
# Neighbourhood bagging paper: six ensembles, all 385 published scenarios
out: outputs/bagging_all
hydra:
  sweeper:
    params:
      stream: difficulty
      stream.scenario: all
      learner: ob,oob,uob,noob,nuob,hnob
      warmup: 0
