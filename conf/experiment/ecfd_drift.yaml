# @package _global_
# ECFD paper, Table 2: false and missed drift alarms
out: outputs/ecfd_drift
hydra:
  sweeper:
    params:
      stream: sea,hyperplane,led,feature_drift
      learner: ecfd
      learner.selector: uff,fcbf
      seed: range(5)
