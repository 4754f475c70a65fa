# @package _global_
# gEBoost with each of its three weightings on and off
out: outputs/geboost_ablation
hydra:
  sweeper:
    params:
      stream: hiv,dblp
      learner: geboost
      learner.class_weight: true,false
      learner.membership: true,false
      learner.drift_weight: true,false
      noise: 0,0.15
