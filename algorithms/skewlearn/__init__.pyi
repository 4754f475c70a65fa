from .adapters.featurised import Featurised as Featurised
from .adapters.river import RiverLearner as RiverLearner
from .adapters.scikit import SklearnLearner as SklearnLearner
from .adapters.wrapping import as_learner as as_learner
from .base import StreamClassifier as StreamClassifier
from .checks import check_learner as check_learner
from .chunked.awe import AWE as AWE
from .chunked.ecfd import ECFD as ECFD
from .chunked.learnpp import LearnPPCDS as LearnPPCDS
from .chunked.learnpp import LearnPPNIE as LearnPPNIE
from .chunked.selection import FCBF as FCBF
from .chunked.selection import UFF as UFF
from .graphs.batch import GraphBatch as GraphBatch
from .graphs.geboost import BalancedGBoost as BalancedGBoost
from .graphs.geboost import GBoost as GBoost
from .graphs.geboost import GEBoost as GEBoost
from .graphs.matching import match_subgraphs as match_subgraphs
from .graphs.mining import frequent_subgraphs as frequent_subgraphs
from .graphs.patterns import Pattern as Pattern
from .graphs.patterns import PatternSet as PatternSet
from .online.arf import AdaptiveRandomForest as AdaptiveRandomForest
from .online.arf import CostSensitiveARF as CostSensitiveARF
from .online.bagging import OnlineBagging as OnlineBagging
from .online.bagging import OversamplingOnlineBagging as OversamplingOnlineBagging
from .online.bagging import UndersamplingOnlineBagging as UndersamplingOnlineBagging
from .online.controls import Majority as Majority
from .online.controls import NoChange as NoChange
from .online.neighbourhood import HybridNeighbourhoodBagging as HybridNeighbourhoodBagging
from .online.neighbourhood import (
    NeighbourhoodOversamplingBagging as NeighbourhoodOversamplingBagging,
)
from .online.neighbourhood import (
    NeighbourhoodUndersamplingBagging as NeighbourhoodUndersamplingBagging,
)
from .stacked.auto import Auto as Auto
from .stacked.graph_stack import GraphStack as GraphStack
from .stacked.table_stack import TableStack as TableStack
from .table_learner import TableClassifier as TableClassifier
from .trees.cvfdt import CVFDT as CVFDT
from .trees.learners import HoeffdingTree as HoeffdingTree
from .trees.learners import NaiveBayes as NaiveBayes
