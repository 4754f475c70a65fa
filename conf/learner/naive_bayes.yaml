# Tables: online naive Bayes
_target_: skewlearn.NaiveBayes
