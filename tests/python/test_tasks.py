"""The tasks can be solved, and their rewards measure the work that they name."""

import runpy
from pathlib import Path

import gymnasium
import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
SCRIPTS = runpy.run_path(str(EXAMPLES / "scripted_policies.py"))
FollowPoses, POLICIES = SCRIPTS["FollowPoses"], SCRIPTS["POLICIES"]

STAB_AND_DRAG = [(1.0, 0, 3.9, 0.25, 70), (1.5, 0, 3.6, -0.3, 45), (2.0, 0, 2.5, -0.35, 15)]
CURL_AND_LIFT = [(2.0, 0, 2.1, 0.2, -55), (2.0, 0, 2.3, 1.3, -70)]
DUMP_ASIDE = [(1.3, 40, 3.0, 1.3, -65), (2.5, 40, 3.9, 1.0, 75), (1.0, 40, 3.9, 1.0, 75)]


def make_vec(task, worlds=1, **settings):
    return gymnasium.make_vec(f"berm.envs:berm/{task}-v0", worlds, threads=1, **settings)


def follow(task, policy, seconds, **settings):
    """The last info of one world, and the sum of its rewards."""
    envs = make_vec(task, goal=np.inf, autoreset_mode="Disabled", **settings)
    observation, _ = envs.reset(seed=0)
    total = 0.0
    for _ in range(round(10 * seconds)):
        observation, reward, *_, info = envs.step(policy(observation))
        total += reward[0]
    return {name: value[0] for name, value in info.items()} | {"return": total, "envs": envs}


def follow_poses(task, rows, **settings):
    return follow(task, FollowPoses(rows), sum(row[0] for row in rows), **settings)


@pytest.mark.parametrize("task", POLICIES)
def test_the_script_succeeds_where_idle_and_random_policies_do_not(task):
    envs = make_vec(task, 4)
    script, random = POLICIES[task](), np.random.default_rng(0)

    def mixed(observation):
        actions = script(observation)
        actions[2] = 0.0
        actions[3] = random.uniform(-1, 1, actions.shape[1])
        return actions

    returns, successes = SCRIPTS["play"](envs, mixed, seed=0)
    assert successes[:2].any() and not successes[2:].any()
    assert returns[:2].min() > 0.6
    assert abs(returns[2]) < 0.02
    assert returns[3] < 0.2


@pytest.mark.parametrize("task", POLICIES)
def test_violent_actions_cause_no_fault(task):
    envs = make_vec(task, 2)
    envs.reset(seed=0)
    random, force = np.random.default_rng(1), 0.0
    for _ in range(10):
        actions = random.choice([-1e6, 1e6], envs.action_space.shape)
        actions[0, 1:3] = 1e6 if task == "Grade" else -1e6  # Straight into the ground.
        for _ in range(random.integers(3, 20)):
            observation, reward, *_, info = envs.step(actions)
            assert observation in envs.observation_space
            assert np.isfinite(reward).all() and not info["fault"].any()
            force = max(force, abs(observation["soil_force"]).max())
    assert force > 1


def test_soil_in_a_buried_bucket_earns_nothing():
    end = follow_poses("FillBucket", STAB_AND_DRAG)
    assert end["payload_kg"] > 100
    assert end["return"] == 0


def test_the_return_for_a_fill_is_the_weight_that_the_bucket_bears():
    end = follow_poses("FillBucket", [*STAB_AND_DRAG, *CURL_AND_LIFT, (2.0, 0, 2.3, 1.3, -70)])
    simulation = end["envs"].simulation
    weight = -simulation.read("soil_force")[0, simulation.bodies.index("backhoe.bucket"), 2]
    assert end["return"] > 0.5
    assert 200 * end["return"] == pytest.approx(weight / 9.81, rel=0.02)


def test_a_load_that_is_dropped_is_paid_back():
    end = follow_poses(
        "FillBucket",
        STAB_AND_DRAG + CURL_AND_LIFT + DUMP_ASIDE,
        overrides={"simulation.duration": 20},
    )
    assert end["return"] == pytest.approx(0, abs=0.01)


def test_loosened_soil_is_not_dug_until_it_is_out_of_the_trench():
    assert follow_poses("DigTrench", STAB_AND_DRAG)["return"] <= 0
    assert follow_poses("DigTrench", STAB_AND_DRAG + CURL_AND_LIFT + DUMP_ASIDE)["return"] > 0.2


def test_digging_under_the_floor_costs_what_it_removes():
    """The same dig, judged against a floor that it reaches and against one that it goes under."""
    rows = STAB_AND_DRAG + CURL_AND_LIFT + DUMP_ASIDE
    deep, shallow = (
        follow_poses("DigTrench", rows, overrides={"sensor.target.height": height})
        for height in (-0.5, -0.1)
    )
    assert deep["fill_m3"] == 0
    assert shallow["fill_m3"] > 0.6 * 0.2 * 0.5  # A bucket wide, 0.2 m too deep, for over 0.5 m.
    assert shallow["return"] < 0 < deep["return"]


def test_digging_beside_the_trench_costs():
    end = follow_poses("DigTrench", [(time, 15, *pose) for time, _, *pose in STAB_AND_DRAG])
    assert end["damage_m3"] > 0.1
    assert end["return"] < -0.2


def test_pushing_the_heaps_away_is_not_grading():
    def bulldoze(observation):
        above_ground = observation["tool_position"][:, 2] + 0.15
        return np.stack([np.ones(1), np.ones(1), 5 * above_ground], axis=1)

    start = make_vec("Grade").reset(seed=0)[1]
    end = follow("Grade", bulldoze, 12)
    assert end["cut_m3"] < 0.5 * start["cut_m3"][0]
    assert end["lost_m3"] > 0.5
    assert end["return"] < 0.1
