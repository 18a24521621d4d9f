"""The learning algorithms, by the names that a run gives them."""

from intentlab.training.algorithms.base import RlAlgorithm
from intentlab.training.algorithms.dqn import Dqn
from intentlab.training.algorithms.ppo import Ppo
from intentlab.training.algorithms.ppo_annealed import AnnealedPpo
from intentlab.training.algorithms.sac import Sac

ALGORITHMS: dict[str, type[RlAlgorithm]] = {"ppo": Ppo, "ppo_annealed": AnnealedPpo, "dqn": Dqn, "sac": Sac}
