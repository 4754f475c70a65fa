# @package _global_
# ECFD paper, Table 1: features kept by UFF and FCBF
out: outputs/ecfd_features
hydra:
  sweeper:
    params:
      stream: sea,hyperplane,led,feature_drift,kdd99,electricity,mnist
      learner: ecfd
      learner.selector: uff,fcbf
