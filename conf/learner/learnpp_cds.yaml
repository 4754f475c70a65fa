# Any stream: Learn++.CDS, which balances each chunk with SMOTE
_target_: skewlearn.LearnPPCDS
