# @package _global_
# ECFD paper, Table 3: accuracy and time beside AWE and bagging
out: outputs/ecfd_accuracy
hydra:
  sweeper:
    params:
      stream: sea,hyperplane,led,feature_drift,kdd99,electricity,mnist
      learner: ecfd,awe,ob
      learner.base: tree,naive_bayes
      ensemble_size: 10
