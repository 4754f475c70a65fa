import pytest
from hydra import compose, initialize_config_module
from omegaconf import OmegaConf

from skewstream.sweep.catalogue import options
from skewstream.sweep.jobs import expand
from skewstream.sweep.plan import make_plan


def test_copying_gives_what_hydra_composes():
    jobs = expand(
        ["experiment=quickstart", "stream.length=800,900", "seed=range(2)", "warmup=${seed}"]
    )
    assert len(jobs) == 16
    with initialize_config_module("skewstream_conf", version_base="1.3"):
        for job in jobs[::3]:
            config = job.config
            overrides = [
                "experiment=quickstart",
                f"learner={job.choices['learner']}",
                f"stream.length={config['stream']['length']}",
                *(f"{key}={config[key]}" for key in ("noise", "seed")),
                "warmup=${seed}",
            ]
            composed = OmegaConf.to_container(compose("config", overrides), resolve=True)
            assert composed == config | {"grids": None}


def test_the_command_line_beats_the_experiments_sweep():
    jobs = expand(["experiment=quickstart", "noise=0.3"])
    assert [job.config["noise"] for job in jobs] == [0.3, 0.3]


def test_an_experiment_can_ask_for_less_than_the_full_product(tmp_path):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment" / "mine.yaml").write_text(
        "# @package _global_\n"
        "hydra: {sweeper: {params: {seed: '0,1'}}}\n"
        "grids:\n"
        "  - {learner: geboost, learner.decay: '0.1,0.5'}\n"
        "  - {learner: gboost, learner.v: 0.2}\n"
    )
    plan = make_plan(expand(["experiment=mine"], [tmp_path]))
    names = sorted(row["learner_id"] for row in plan.rows.values())
    assert names == ["gboost(v=0.2)"] * 2 + ["geboost"] * 2 + ["geboost(decay=0.5)"] * 2


def test_a_preset_can_be_narrowed_to_learners_that_lack_its_keys():
    assert len(ids("experiment=ecfd_accuracy", "stream=sea", "learner=ecfd")) == 1


def ids(*overrides):
    return set(make_plan(expand(["learner=geboost", *overrides])).rows)


def test_a_runs_identity_is_what_affects_its_result():
    assert ids("ensemble_size=5", "out=a") == ids("ensemble_size=5.0", "cluster.workers=1")
    assert ids() == ids("ensemble_size=10", "chunk_size=500", "noise=0.0", "learner.v=0.5")
    assert len(ids("learner.min_support=1,1.0", "seed=0,1", "stream.drifts=1,2")) == 8
    assert len(ids("learner=geboost,gboost", "learner.decay=0.1,0.2")) == 3


@pytest.mark.parametrize("group", ["learner", "stream", "experiment", "cluster"])
def test_every_config_composes_and_says_what_it_is(group):
    for name, about in options(group).items():
        assert about
        assert expand([f"{group}={name}", "stream.scenario=Im1"])
