"""Training the guidance of a library: on dreams at the end of play, and later on a user's solved tasks."""

from collections.abc import Sequence
from random import Random

from asp_playgol.domain import Domain, State
from asp_playgol.domain.examples import read_training_examples
from asp_playgol.logic.library import Library
from asp_playgol.logic.program import from_clauses, iter_all_calls
from asp_playgol.synthesis.guidance.dreams import DreamSampler
from asp_playgol.synthesis.guidance.model import GuidanceWeights, LabeledTask, fit_weights
from asp_playgol.synthesis.guidance.properties import FeatureExtractor
from asp_playgol.synthesis.transitions.candidates import SynthesisBackground
from asp_playgol.tasks import Result, Task

_DREAM_COUNT = 600


def train_guidance(domain: Domain, library: Library, initial_states: Sequence[State]) -> GuidanceWeights:
    """Return the weights for `library`, from dreams that start in `initial_states`. They are empty without dreams."""
    background = SynthesisBackground(domain, library)
    extractor = FeatureExtractor(domain)
    tasks = [
        LabeledTask(
            extractor.extract_features(examples),
            {step for call in calls for step in background.find_called_steps(call.name)},
        )
        for calls, examples in DreamSampler(background, initial_states, Random(0)).sample_dreams(_DREAM_COUNT)
    ]
    return fit_weights(tasks, {}) if tasks else {}


def update_guidance(domain: Domain, library: Library, solved: Sequence[tuple[Task, Result]]) -> GuidanceWeights:
    """Return the weights of `library`, moved toward the tasks and programs in `solved`."""
    extractor = FeatureExtractor(domain)
    tasks = []
    for task, result in solved:
        positives = [example for example in read_training_examples(domain, task) if not example.negative]
        names = {call.name for call in iter_all_calls(from_clauses(result.program))}
        tasks.append(LabeledTask(extractor.extract_features(positives), names & domain.steps.keys()))
    return fit_weights(tasks, library.guidance) if tasks else library.guidance
