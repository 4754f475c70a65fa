# @package _global_
# Neighbourhood bagging paper: six ensembles, three or four factors
out: outputs/bagging_multiple
hydra:
  sweeper:
    params:
      stream: difficulty
      stream.scenario: multiple
      learner: ob,oob,uob,noob,nuob,hnob
      warmup: 0
