from .graphs.batch import GraphBatch as GraphBatch
from .graphs.geboost import GBoost as GBoost
from .graphs.geboost import GEBoost as GEBoost
from .graphs.matching import match_subgraphs as match_subgraphs
from .graphs.mining import frequent_subgraphs as frequent_subgraphs
from .graphs.patterns import Pattern as Pattern
from .graphs.patterns import PatternSet as PatternSet
