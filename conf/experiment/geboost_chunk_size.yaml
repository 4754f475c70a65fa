# @package _global_
# gEBoost paper, Figs. 13, 14 and 16: chunk size
out: outputs/geboost_chunk_size
hydra:
  sweeper:
    params:
      learner: geboost,gboost,gboost_balanced,learnpp_cds,learnpp_nie
grids:
  - {stream: nci, chunk_size: '1000,1500,2000'}
  - {stream: dblp, chunk_size: '600,800,1000'}
