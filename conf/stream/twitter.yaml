# Tweets by sentiment, with weekly dips in the positive rate (download)
_target_: skewstream.streams.datasets.twitter
# The file has no dates, so each of its 72 days from Monday 6 April is taken as an equal part.
# Mondays and Tuesdays before 2 June are thinned to 20% positives.
positive_rate: [
  0.2, 0.2, null, null, null, null, null,  0.2, 0.2, null, null, null, null, null,
  0.2, 0.2, null, null, null, null, null,  0.2, 0.2, null, null, null, null, null,
  0.2, 0.2, null, null, null, null, null,  0.2, 0.2, null, null, null, null, null,
  0.2, 0.2, null, null, null, null, null,  0.2, 0.2, null, null, null, null, null,
  0.2, null, null, null, null, null, null,  null, null, null, null, null, null, null,
  null, null
]
suggests: {min_support: 0, epsilon: 0.01}
