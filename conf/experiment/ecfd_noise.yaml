# @package _global_
# ECFD paper: 5% to 25% noise on LED
out: outputs/ecfd_noise
hydra:
  sweeper:
    params:
      stream: led
      learner: ecfd,awe,ob
      learner.base: tree,naive_bayes
      ensemble_size: 10
      noise_kind: uniform,features
      noise: 0.05,0.1,0.15,0.2,0.25
