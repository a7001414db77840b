"""The environments keep Gymnasium's contract."""

import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

import berm
from berm.envs import Motor

TASKS = ["FillBucket", "DigTrench", "Grade"]
SMALL_CAMERA = {"sensor.camera.width": 48, "sensor.camera.height": 32}
DIG = np.array([0.0, -1.0, -0.5, 0.0])  # Puts the backhoe's bucket into the soil within a second.


def make(task="FillBucket", **settings):
    return gymnasium.make(f"berm.envs:berm/{task}-v0", **settings)


def make_vec(worlds, task="FillBucket", **settings):
    return gymnasium.make_vec(f"berm.envs:berm/{task}-v0", worlds, **settings)


def same(first, second):
    return data_equivalence(first, second, exact=True)


def world_of(arrays, world):
    return {name: value[world] for name, value in arrays.items()}


def flagged(info):
    """Only the items that the masks vouch for."""
    return {
        name: flagged(value) if isinstance(value, dict) else list(value[info[f"_{name}"]])
        for name, value in info.items()
        if not name.startswith("_")
    } | {name: value for name, value in info.items() if name.startswith("_")}


@pytest.mark.parametrize("task", TASKS)
def test_gymnasiums_checker_passes_without_a_warning(task):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make(task, overrides=SMALL_CAMERA).unwrapped)


@pytest.mark.parametrize(
    ("task", "mode"),
    [("FillBucket", mode) for mode in AutoresetMode]
    + [("DigTrench", AutoresetMode.NEXT_STEP), ("Grade", AutoresetMode.SAME_STEP)],
)
def test_the_vector_environment_gives_the_bits_of_single_ones(task, mode):
    overrides = {"simulation.duration": 1.5}
    native = make_vec(3, task, overrides=overrides, autoreset_mode=mode)
    singles = make_vec(
        3,
        task,
        overrides=overrides,
        vectorization_mode="sync",
        vector_kwargs={"autoreset_mode": mode},
    )
    assert isinstance(native, berm.envs.TaskVectorEnv)
    assert native.observation_space == singles.observation_space

    def check(ours, theirs):
        assert same(ours[:-1], theirs[:-1])
        assert same(flagged(ours[-1]), flagged(theirs[-1]))

    check(native.reset(seed=7), singles.reset(seed=7))
    random, endings, force = np.random.default_rng(0), 0, 0.0
    for step in range(36):
        actions = random.uniform(-0.3, 0.3, native.action_space.shape)
        actions += [1.0, 1.0, 1.0] if task == "Grade" else DIG
        if step == 4:
            actions[1] = np.nan  # From here on the worlds end at different steps.
        result = native.step(actions)
        check(result, singles.step(actions))
        ended = result[2] | result[3]
        endings += ended.sum()
        force = max(force, abs(result[0]["soil_force"]).max())
        if mode is AutoresetMode.DISABLED and ended.any():
            check(*(envs.reset(options={"reset_mask": ended}) for envs in (native, singles)))
    assert endings >= 6
    assert force > 0.1


def test_a_seed_fixes_a_series_of_different_episodes():
    env = make()
    first = [env.reset(seed=3)[0], env.reset()[0]]
    env.step(DIG)
    assert same(first, [env.reset(seed=3)[0], env.reset()[0]])
    for other in (first[1], env.reset(seed=4)[0], make().reset()[0]):
        assert not np.array_equal(other["height_map"], first[0]["height_map"])


def test_a_list_of_seeds_and_a_mask_reset_only_the_chosen_worlds():
    envs = make_vec(3)
    envs.reset(seed=0)
    before = envs.step(np.tile(DIG, (3, 1)))[0]
    mask = np.array([False, True, False])
    after, info = envs.reset(seed=[5, 2**70 + 9, None], options={"reset_mask": mask})
    assert same(world_of(after, 1), make().reset(seed=2**70 + 9)[0])
    assert same(world_of(after, [0, 2]), world_of(before, [0, 2]))
    assert same(info["_progress"], mask)


def test_a_random_variable_can_be_pinned():
    observation, _ = make().reset(options={"values": {"machine.backhoe.joint.arm.start_deg": 3.0}})
    assert observation["joint_position"][2] == pytest.approx(np.radians(3.0))


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_bad_action_ends_one_episode_and_names_the_cause(bad):
    envs, sound = make_vec(2), make()
    envs.reset(seed=0)
    sound.reset(seed=1)
    actions = np.tile(DIG, (2, 1))
    before = envs.step(actions)[0]
    sound.step(DIG)

    actions[0, 2] = bad
    observation, reward, terminated, truncated, info = envs.step(actions)
    assert (list(terminated), list(truncated)) == ([False, False], [True, False])
    assert list(info["fault"]) == [berm.Fault.BAD_COMMAND, berm.Fault.NONE]
    assert "NaN or infinite" in info["fault_message"][0]
    assert reward[0] == 0
    assert same(world_of(observation, 0), world_of(before, 0))
    assert same(world_of(observation, 1), sound.step(DIG)[0])

    *_, truncated, info = envs.step(actions)  # The step that resets a world ignores its action.
    assert not truncated.any() and not info["fault"].any()


def test_an_action_is_a_share_of_full_speed_and_is_clipped():
    env = make()
    env.reset(seed=0)
    for _ in range(7):
        observation, *_ = env.step([0.5, 50.0, 0.0, -7.0])
    assert env.unwrapped.simulation.read("joint_command")[0] == pytest.approx([0.3, 0.4, 0.0, -1.0])
    assert observation["joint_velocity"] == pytest.approx([0.5, 1.0, 0.0, -1.0], abs=0.01)


@pytest.mark.parametrize(
    ("settings", "steps"),
    [
        ({"overrides": {"simulation.duration": 0.7}}, 7),
        ({"overrides": {"simulation.duration": 0.7}, "frame_skip": 4}, 11),
        ({"max_episode_steps": 3}, 3),
    ],
)
def test_time_running_out_truncates(settings, steps):
    envs = make_vec(1, autoreset_mode="Disabled", **settings)
    envs.reset()
    ends = [envs.step(np.zeros((1, 4)))[2:4] for _ in range(steps)]
    assert np.array(ends)[..., 0].tolist() == [[False, False]] * (steps - 1) + [[False, True]]
    with pytest.raises(gymnasium.error.ResetNeeded, match="reset_mask"):
        envs.step(np.zeros((1, 4)))


def test_each_world_renders_its_own_picture():
    settings = {"render_mode": "rgb_array", "overrides": SMALL_CAMERA}
    envs, env = make_vec(2, **settings), make(**settings)
    envs.reset(seed=0)
    env.reset(seed=1)
    frames = envs.render()
    assert (frames[0].shape, frames[0].dtype) == ((32, 48, 3), np.uint8)
    assert np.array_equal(frames[1], env.render())
    assert not np.array_equal(frames[0], frames[1])


def test_a_scene_of_ones_own_may_have_another_machine(tmp_path):
    machine = berm.scenes()["tasks/grade"].parents[1] / "machines" / "excavator.toml"
    scene = tmp_path / "own.toml"
    scene.write_text(f"""
        format = 1
        terrain = {{ soil = "sand-1", size = [12.0, 8.0] }}
        machine.ex.file = '{machine}'
        body.datum = {{ fixed = true, position = [1.0, 0.0, -0.25] }}
        [sensor.ground]
        type = "height_map"
        datum = "scene"
        position = [6.0, 0.0, 0.0]
        size = [4.0, 1.0]
        cells = [4, 2]
    """)
    motors = {"ex.boom_ram": Motor(0.2, 500e3, 0.5), "ex.left": Motor(2.0, 25e3, travel=None)}
    env = make(scene=scene, tool="ex.bucket", motors=motors, rated_load=600.0)
    observation, _ = env.reset()
    assert (env.action_space.shape, observation["joint_position"].shape) == ((2,), (1,))
    assert observation["tool_position"] == pytest.approx([3.1 / 4, 0.0, 0.45], abs=1e-3)
    # Half of the height map lies beyond the edge of the site.
    assert observation["height_map"].tolist() == [[0.25, 0.25, -10.0, -10.0]] * 2
    assert env.step([1.0, 0.0])[0] in env.observation_space


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"scene": "excavate"}, 'channel "ground"'),
        ({"tool": "spoon"}, "backhoe.bucket"),
        ({"motors": {"knee": Motor(1.0, 1.0)}}, "backhoe.boom"),
        ({"motors": {"backhoe.arm": Motor(0.0, 1.0)}}, "speed of backhoe.arm"),
        ({"motors": {"backhoe.arm": 1.0}}, "Motor"),
        ({"frame_skip": 0}, "frame_skip"),
        ({"rated_load": np.nan}, "rated_load"),
        ({"render_mode": "human"}, "rgb_array"),
    ],
)
def test_a_bad_setting_is_refused_with_advice(settings, advice):
    with pytest.raises(berm.InputError, match=advice):
        make_vec(2, **settings)


def test_misuse_is_refused():
    envs = make_vec(2)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(np.zeros((2, 4)))
    with pytest.raises(berm.InputError, match="3 seeds"):
        envs.reset(seed=[1, 2, 3])
    with pytest.raises(berm.InputError, match="reset_mask"):
        envs.reset(options={"mask": np.ones(2, bool)})
    envs.reset()
    with pytest.raises(berm.InputError, match=r"\(2, 4\)"):
        envs.step(np.zeros(4))
    envs.close()
    envs.close()
    with pytest.raises(gymnasium.error.ClosedEnvironmentError):
        envs.reset()
