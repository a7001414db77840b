"""berm.Simulation as a user meets it: controls, readings, resets, snapshots and bad input."""

import copy
import dataclasses
import errno
import gc
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import berm

SOURCE = Path(__file__).parents[2]
WORLDS = 3
SLIDER_MASS = 20.0
SLIDES = ["east", "north"]

# Two free-running sliders in the air, a hinge without a motor, and a blade that cuts at once.
SCENE = f"""
format = 1

[terrain]
soil = "sand-1"
size = [6.0, 4.0]
depth = 0.5
resolution = 0.15

[body.cart]
mass = {SLIDER_MASS}
position = [0.0, 0.0, 2.0]
shapes = [{{ sphere = 0.1 }}]

[body.sled]
mass = {SLIDER_MASS}
position = [0.0, 0.0, 3.0]
shapes = [{{ sphere = 0.1 }}]

[body.vane]
mass = 1.0
position = [0.0, 0.0, 4.0]
shapes = [{{ sphere = 0.1 }}]

[body.blade]
mass = 100.0
shapes = [{{ box = [0.04, 1.0, 0.5], position = [-0.02, 0.0, 0.25] }}]
path = [
  {{ time = 0.0, position = [-1.0, 0.0, -0.15] }},
  {{ time = 2.0, position = [1.0, 0.0, -0.15] }},
]

[body.blade.tool]
cutting_edge = [[0.0, -0.5, 0.0], [0.0, 0.5, 0.0]]
top_edge = [[0.0, -0.5, 0.5], [0.0, 0.5, 0.5]]
plate_normal = [1.0, 0.0, 0.0]

[joint.east]
type = "prismatic"
parent = "world"
child = "cart"
anchor = [0.0, 0.0, 2.0]
axis = [1.0, 0.0, 0.0]
motor = {{ speed = 0.25 }}

[joint.north]
type = "prismatic"
parent = "world"
child = "sled"
anchor = [0.0, 0.0, 3.0]
axis = [0.0, 1.0, 0.0]
motor = {{ speed = 0.0 }}

[joint.spin]
type = "hinge"
parent = "world"
child = "vane"
anchor = [0.0, 0.0, 4.0]
axis = [0.0, 0.0, 1.0]
"""


@pytest.fixture
def scene(tmp_path):
    file = tmp_path / "yard.toml"
    file.write_text(SCENE)
    return file


@pytest.fixture
def sim(scene):
    return berm.Simulation(scene, WORLDS, "cpu", threads=1)


def hashes(sim):
    return [sim.state_hash(world) for world in range(sim.worlds)]


def set_apart(sim):
    """Gives each world a state of its own, with soil on the move."""
    sim.set_speed("east", 1.0 + np.arange(sim.worlds))
    sim.step(20)
    assert len(set(hashes(sim))) == sim.worlds
    assert sim.particle_count.min() > 0


class Foreign:
    """An array of another library, which speaks DLPack alone and may claim to be on a GPU."""

    def __init__(self, values, device=(1, 0), copies_to_host=False):
        self.array, self.device, self.copies_to_host = np.array(values), device, copies_to_host

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, dl_device=None, copy=None, **options):
        if self.device != (1, 0) and not (self.copies_to_host and dl_device == (1, 0)):
            raise BufferError("it is on a GPU")
        return self.array.__dlpack__(**options)


def test_it_describes_its_scene(sim, scene):
    assert (sim.worlds, sim.backend, sim.steps_per_second) == (WORLDS, "cpu", 60)
    assert sim.bodies == ["cart", "sled", "vane", "blade"]
    assert sim.joints == ["east", "north", "spin"]
    assert sim.drivelines == sim.variables == []
    force = sim.channels["soil_force"]
    assert (force.dtype, force.shape, force.unit) == (np.float64, (4, 3), "N")
    assert str(scene) in repr(sim)
    assert "worlds=3" in repr(sim)


def test_every_reading_has_its_channels_type_and_shape(scene):
    sensors = {
        "sensor.ground": {"type": "height_map", "body": "blade", "size": [2, 1], "cells": [4, 2]},
        "sensor.eye": {"type": "camera", "body": "vane", "width": 8, "height": 6},
    }
    sim = berm.Simulation(scene, WORLDS, "cpu", threads=1, overrides=sensors)
    types = {channel.dtype.name for channel in sim.channels.values()}
    assert types == {"uint8", "int32", "int64", "float32", "float64"}
    sim.step()
    for name, channel in sim.channels.items():
        for array in (sim.read(name), np.from_dlpack(sim.read_in_place(name))):
            assert (array.dtype, array.shape) == (channel.dtype, (WORLDS, *channel.shape)), name
            assert np.array_equal(array, sim.read(name), equal_nan=True), name


def test_every_signal_is_a_typed_property_with_its_unit_and_shape(sim):
    properties = {
        name: member
        for name, member in vars(berm._signals.Signals).items()
        if isinstance(member, property)
    }
    assert properties.keys() == sim.channels.keys() - {"step", "variables"}
    set_apart(sim)
    sizes = {"worlds": WORLDS, "bodies": 4, "joints": 3, "drivelines": 0}
    for name, member in properties.items():
        channel, array = sim.channels[name], getattr(sim, name)
        assert np.array_equal(array, sim.read(name)), name
        assert member.fget.__annotations__["return"] == np.typing.NDArray[channel.dtype.type], name
        unit, shape = re.search(r"(?: \((.*)\))?; \[(.*)\]\.$", member.__doc__).groups("")
        assert unit == channel.unit, name
        assert tuple(int(sizes.get(n, n)) for n in shape.split(", ")) == array.shape, name
        with pytest.raises(AttributeError):
            setattr(sim, name, array)


def test_fault_codes_are_those_of_cpp():
    header = (SOURCE / "include/berm/fault.hpp").read_text().replace("no_fault", "none")
    codes = {name.upper(): int(code) for name, code in re.findall(r"(\w+) = (\d+),", header)}
    assert codes == {fault.name: fault.value for fault in berm.Fault}


@pytest.mark.parametrize("count", [0, 1, 2, 150])
def test_a_long_step_takes_exactly_its_count(sim, count):
    sim.step(count)
    assert sim.read("step").tolist() == [count] * WORLDS
    assert sim.time == pytest.approx(count / 60)


@pytest.mark.parametrize(
    ("names", "values", "expected"),
    [
        ("east", 2, [[2, 0]] * 3),
        ("east", [1, 2, 3], [[1, 0], [2, 0], [3, 0]]),
        ("east", np.arange(6, dtype=np.float32)[::-2], [[5, 0], [3, 0], [1, 0]]),
        ("east", np.array([1, 2, 3], ">f8"), [[1, 0], [2, 0], [3, 0]]),
        ("east", Foreign([1, 2, 3]), [[1, 0], [2, 0], [3, 0]]),
        (SLIDES, 1.5, [[1.5, 1.5]] * 3),
        (("north", "east"), [1, 2], [[2, 1]] * 3),
        (SLIDES, np.array([[1.0, 2, 3], [4, 5, 6]]).T, [[1, 4], [2, 5], [3, 6]]),
        (SLIDES, np.broadcast_to([1.0, 2.0], (3, 2)), [[1, 2]] * 3),
    ],
)
def test_a_motor_reaches_the_speed_it_is_given(sim, names, values, expected):
    sim.set_speed(names, values)
    sim.step(3)
    assert sim.joint_velocity[:, :2] == pytest.approx(np.array(expected), abs=1e-3)


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="needs NumPy 2.1")
def test_a_tensor_on_a_gpu_is_copied_if_it_can_be(sim):
    sim.set_speed("east", Foreign([1.0, 2.0, 3.0], device=(2, 0), copies_to_host=True))
    sim.step()
    assert sim.joint_command[:, 0].tolist() == [1, 2, 3]


def test_an_effort_accelerates_by_newtons_law(sim):
    force = np.array([-10.0, 0.0, 40.0])
    sim.set_effort("north", force)
    sim.step(30)
    assert sim.joint_velocity[:, 1] == pytest.approx(force / SLIDER_MASS * 0.5, abs=1e-6)


def test_a_position_is_reached(sim):
    sim.set_position("north", [-0.1, 0.0, 0.2])
    sim.step(60)
    assert sim.body_position[:, 1, 1] == pytest.approx([-0.1, 0.0, 0.2], abs=1e-3)


def test_a_mask_chooses_the_worlds_to_command_and_release(sim):
    sim.set_speed("east", [1, np.nan, 3], mask=[True, False, True])
    sim.step()
    assert sim.joint_command[:, 0].tolist() == [1, 0.25, 3]
    sim.release(SLIDES, mask=np.array([False, False, True]))
    sim.step()
    assert sim.joint_command[:, 0].tolist() == [1, 0.25, 0.25]


def test_a_driveline_takes_throttle_brake_and_gear():
    sim = berm.Simulation("load", 2, "cpu", threads=1)
    (drive,) = sim.drivelines
    sim.set_throttle(drive, [0.25, 0.5])
    sim.set_brake(drive, [0.75, 0.0])
    sim.set_gear([drive], [[1], [-1]])
    sim.step()
    assert sim.driveline_command[:, 0].tolist() == [[0.25, 0.75, 1], [0.5, 0, -1]]


def test_a_nan_action_stops_that_world_alone_until_it_is_reset(sim, scene):
    healthy = berm.Simulation(scene, backend="cpu")
    fresh = healthy.state_hash()
    healthy.set_speed("east", 1)
    healthy.step(10)
    sim.set_speed("east", [1, np.nan, 1])
    sim.step(10)
    assert sim.fault.tolist() == [berm.Fault.NONE, berm.Fault.BAD_COMMAND, berm.Fault.NONE]
    assert "NaN" in sim.fault_message(1)
    assert sim.fault_message(0) == ""
    assert all(np.isfinite(sim.read(name)).all() for name in ("body_position", "joint_velocity"))
    sim.reset(sim.fault != berm.Fault.NONE, episodes=0)
    assert hashes(sim) == [healthy.state_hash(), fresh, healthy.state_hash()]
    assert not sim.fault.any()


def test_particles_are_rows_of_position_velocity_and_radius(sim):
    assert sim.particles(0).shape == (0, 7)
    set_apart(sim)
    rows = sim.particles(1)
    assert rows.shape == (sim.particle_count[1], 7)
    assert np.linalg.norm(rows[:, :3] - sim.body_position[1, 3], axis=1).max() < 1
    # They grow from small to the size of a voxel.
    assert np.median(rows[:, 6]) == pytest.approx(0.15 / 2, rel=0.1)


def test_arrays_are_the_callers_own_and_outlive_the_simulation(scene):
    sim = berm.Simulation(scene, 2, "cpu")
    sim.step(6)
    time, in_place = sim.time, sim.read_in_place("time")
    assert not time.flags.owndata  # It was not copied on the way out.
    sim.time[:] = -1
    sim.step(6)
    assert sim.time == pytest.approx(0.2)
    taken = np.from_dlpack(in_place)
    del sim, in_place
    gc.collect()
    other = berm.Simulation(scene, 2, "cpu")
    assert not any(array.any() for array in [other.time for _ in range(100)])
    assert time == pytest.approx(0.1)
    assert taken == pytest.approx(0.1)


def test_dlpack_shares_the_data_unless_asked_for_a_copy(sim):
    sim.step()
    array = sim.read_in_place("body_position")
    assert (array.device, array.dtype, array.shape) == ("cpu", np.float64, (WORLDS, 4, 3))
    assert array.__dlpack_device__() == (1, 0)
    shared = np.from_dlpack(array)
    assert np.shares_memory(shared, np.asarray(array))
    assert not np.shares_memory(shared, np.array(array))
    assert '"dltensor"' in repr(array.__dlpack__(stream=None))
    assert '"dltensor_versioned"' in repr(array.__dlpack__(max_version=(1, 0), dl_device=(1, 0)))

    class Copying:
        __dlpack_device__ = array.__dlpack_device__

        def __dlpack__(self, **options):
            return array.__dlpack__(**{**options, "copy": True})

    copied = np.from_dlpack(Copying())
    assert np.array_equal(copied, shared)
    assert not np.shares_memory(copied, shared)
    with pytest.raises(BufferError):
        array.__dlpack__(dl_device=(2, 0))
    with pytest.raises(ValueError, match="stream"):
        array.__dlpack__(stream=7)


def test_an_array_on_a_gpu_takes_any_stream_and_is_never_read_on_the_host():
    class OnGpu:
        def __dlpack_device__(self):
            return (2, 1)

        def __dlpack__(self, max_version):
            return "capsule", max_version

    array = berm.DeviceArray(OnGpu(), np.dtype(np.float32), (3,))
    assert array.device == "cuda:1"
    assert array.__dlpack__(stream=7, max_version=(1, 0), dl_device=(2, 1)) == ("capsule", (1, 0))
    with pytest.raises(TypeError, match=r"Simulation\.read"):
        np.asarray(array)
    for options in ({"dl_device": (1, 0)}, {"copy": True}):
        with pytest.raises(BufferError, match="cuda:1"):
            array.__dlpack__(**options)


def test_a_reading_can_be_fed_back_through_dlpack(sim):
    sim.step(6)
    sim.set_speed("north", sim.read_in_place("time"))
    sim.step()
    assert sim.joint_command[:, 1] == pytest.approx(0.1)


def test_a_reset_moves_the_chosen_worlds_on_and_leaves_the_others(scene):
    sim = berm.Simulation(scene, WORLDS, "cpu", threads=1, first_episode=10)
    set_apart(sim)
    before = hashes(sim)
    sim.reset([False] * WORLDS)
    assert hashes(sim) == before
    sim.reset([False, True, False])
    assert sim.episode.tolist() == [10, 14, 12]
    assert sim.read("step").tolist() == [20, 0, 20]
    assert hashes(sim)[::2] == before[::2]


def test_a_reset_takes_every_bit_of_episodes_and_seeds(sim, scene):
    seeds, episodes = [1, 2**64 - 1, 2**64 - 2], [5, 2**60 + 1, 2**60 + 1]
    sim.reset(episodes=np.array(episodes), seeds=seeds)
    sim.step(20)
    alone = berm.Simulation(scene, backend="cpu", seed=seeds[1], first_episode=episodes[1])
    alone.step(20)
    assert sim.episode.tolist() == episodes
    assert sim.state_hash(1) == alone.state_hash() != sim.state_hash(2)


def test_a_reset_pins_random_values_and_leaves_nan_to_chance(scene):
    random = {"joint.east.motor.speed": {"uniform": [1.0, 2.0]}}
    sim = berm.Simulation(scene, WORLDS, "cpu", threads=1, overrides=random)
    (name,) = sim.variables
    drawn = sim.read("variables")[:, 0]
    assert len(set(drawn)) == WORLDS
    sim.reset(episodes=sim.episode, values={name: [1.25, np.nan, 1.75]})
    sim.step()
    assert sim.joint_command[:, 0].tolist() == [1.25, drawn[1], 1.75]


def test_a_snapshot_goes_back_where_it_was_or_into_any_worlds(sim):
    set_apart(sim)
    a, b, c = hashes(sim)
    everything, pair, one = sim.snapshot(), sim.snapshot(np.array([2, 0])), sim.snapshot(1)
    assert (everything.worlds, pair.worlds, one.worlds) == (3, 2, 1)
    sim.step(5)
    later = hashes(sim)
    sim.restore(pair)
    assert hashes(sim) == [a, later[1], c]
    sim.restore(pair, [0, 1])
    assert hashes(sim) == [c, a, c]
    sim.restore(one, range(WORLDS))
    assert hashes(sim) == [b, b, b]
    sim.restore(everything)
    sim.step(5)
    assert hashes(sim) == later


def test_an_empty_list_of_worlds_means_none(sim):
    everything, nothing = sim.snapshot(), sim.snapshot([])
    set_apart(sim)
    before = hashes(sim)
    sim.restore(everything, np.flatnonzero(sim.fault))
    sim.restore(nothing)
    assert nothing.worlds == 0
    assert hashes(sim) == before
    with pytest.raises(berm.InputError, match="no worlds"):
        nothing.to_bytes()


def test_a_stored_snapshot_carries_on_in_another_process(sim, scene, tmp_path, run_python):
    set_apart(sim)
    sim.snapshot([2]).save(tmp_path / "saved")
    (tmp_path / "pickled").write_bytes(pickle.dumps(copy.deepcopy(sim.snapshot([2]))))
    sim.step(5)
    result = run_python(
        "-c",
        "import berm, pickle\n"
        "sim = berm.Simulation('yard.toml', 2, 'cpu')\n"
        "sim.restore(berm.Snapshot.load('saved'), [0])\n"
        "sim.restore(pickle.load(open('pickled', 'rb')), [1])\n"
        "sim.step(5)\n"
        "print(sim.state_hash(0), sim.state_hash(1))",
    )
    assert result.stdout.split() == [str(sim.state_hash(2))] * 2, result.stderr


def test_a_snapshot_that_cannot_be_written_or_read_says_why(sim, scene):
    with pytest.raises(OSError, match="yard") as caught:
        sim.snapshot().save(scene / "within-a-file")
    assert caught.value.errno in (errno.ENOTDIR, errno.EEXIST)
    with pytest.raises(berm.InputError, match="yard"):
        berm.Snapshot.load(scene)
    with pytest.raises(berm.InputError):
        berm.Snapshot.from_bytes(sim.snapshot().to_bytes()[:-1])


def test_overrides_take_python_values_to_the_bit(scene):
    overrides = {
        "terrain.soil": "gravel-1",
        "simulation.duration": np.float64(1) / 3,
        "body.cart.position": np.array([0.5, 0, 2]),
        "body.cart.shapes": ({"box": [1, 1, np.int8(1)]},),
        "body.cart.fixed": False,
        "joint.east.motor": {"speed": [[0, 0.1 + 0.2]]},
    }
    sim = berm.Simulation(scene, backend="cpu", overrides=overrides)
    assert sim.body_position[0, 0].tolist() == pytest.approx([0.5, 0, 2])
    sim.step()
    assert (sim.duration[0], sim.joint_command[0, 0]) == (1 / 3, 0.1 + 0.2)
    listed = berm.Simulation(scene, backend="cpu", overrides=["simulation.duration=4"])
    assert listed.duration[0] == 4


@pytest.mark.parametrize("name", ["12", "true", 'a "b" \\ é😀 = #', "a\x7f\tb"])
def test_text_in_an_override_stays_text(scene, name):
    with pytest.raises(berm.InputError, match=re.escape(f'"{name}"')):
        berm.Simulation(scene, overrides={"joint.east.child": name})


def test_what_looks_doubtful_is_a_warning_at_the_callers_line(scene):
    coarse = {"terrain.resolution": 0.6, "terrain.depth": 1.2}
    with pytest.warns(UserWarning, match="yard.toml: body.blade.*two voxels") as caught:
        berm.Simulation(scene, backend="cpu", overrides=coarse)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"worlds": 0}, "worlds is 0"),
        ({"worlds": 2.0}, "must be an integer"),
        ({"worlds": 2**40}, "worlds is"),
        ({"backend": "gpu"}, 'no back end "gpu"'),
        ({"seed": -1}, "seed is -1"),
        ({"memory_limit_mb": np.nan}, "memory_limit_mb"),
        ({"memory_limit_mb": None}, "memory_limit_mb"),
        ({"overrides": "terrain.soil=sand-1"}, "Give a dict"),
        ({"overrides": {"terrain.soil": None}}, "terrain.soil holds None"),
        ({"overrides": {"terrain.sol": "sand-1"}}, 'Did you mean "soil"'),
    ],
)
def test_bad_options_are_named(scene, options, message):
    with pytest.raises(berm.InputError, match=message):
        berm.Simulation(scene, **options)


def test_an_error_that_quotes_bytes_outside_utf8_is_still_an_input_error(scene):
    scene.write_bytes(b"format = 1\nname = caf\xe9\n")
    with pytest.raises(ValueError, match="not valid TOML") as caught:
        berm.Simulation(scene)
    assert type(pickle.loads(pickle.dumps(caught.value))) is berm.InputError


BAD_CALLS = [
    (lambda sim: sim.set_speed(["east", "nort"], 1), 'Did you mean "north"'),
    (lambda sim: sim.set_speed(["east", "spin"], 1), "has no motor"),
    (lambda sim: sim.set_speed(["east", "east"], 1), "repeat"),
    (lambda sim: sim.set_speed(set(SLIDES), [1, 2]), "no order"),
    (lambda sim: sim.set_speed(0, 1), "must be a string"),
    (lambda sim: sim.set_speed("east", [1, 2]), r"shape \(2,\)"),
    (lambda sim: sim.set_speed("east", []), r"shape \(0,\)"),
    (lambda sim: sim.set_speed(SLIDES, np.ones((2, 3))), r"give shape \(3, 2\)"),
    (lambda sim: sim.set_speed(SLIDES, [[1, 2], [3], [4, 5]]), "equal length"),
    (lambda sim: sim.set_speed("east", None), "real numbers"),
    (lambda sim: sim.set_speed("east", "1.5"), "real numbers"),
    (lambda sim: sim.set_speed("east", 1j), "real numbers"),
    (lambda sim: sim.set_speed("east", np.ma.array([1, 2, 3], mask=[0, 1, 0])), "masked"),
    (lambda sim: sim.set_speed("east", Foreign([1, 2, 3], device=(2, 0))), r"\.cpu\(\)"),
    (lambda sim: sim.set_speed("east", 1, mask=[]), "True or False"),
    (lambda sim: sim.set_throttle("east", 1), "no driveline"),
    (lambda sim: sim.release(["north", "west"]), "no joint or driveline"),
    (lambda sim: sim.step(-1), "negative"),
    (lambda sim: sim.step(0.5), "integer"),
    (lambda sim: sim.read("paylod"), 'Did you mean "payload"'),
    (lambda sim: sim.particles(3), "from 0 to 2"),
    (lambda sim: sim.state_hash(-1), "negative"),
    (lambda sim: sim.reset([0, 1, 2]), "from indices"),
    (lambda sim: sim.reset([]), "True or False"),
    (lambda sim: sim.reset(episodes=[]), "one value for each world"),
    (lambda sim: sim.reset(episodes=[0, 1, -1]), "negative"),
    (lambda sim: sim.reset(seeds=1.5), "integer"),
    (lambda sim: sim.reset(values={"slope": 1}), "no random variable"),
    (lambda sim: sim.snapshot([True, False, True]), "flatnonzero"),
    (lambda sim: sim.restore(sim.snapshot([0]), [1, 3]), "from 0 to 2"),
    (lambda sim: sim.restore(sim.snapshot(), [1]), "List one for each"),
    (lambda sim: sim.restore("file"), "Snapshot.load"),
    (lambda sim: sim.restore(berm.Simulation("heap").snapshot()), "another scene"),
]


def test_bad_input_is_explained_and_changes_nothing(sim, scene):
    spared = berm.Simulation(scene, WORLDS, "cpu", threads=1)
    for each in (sim, spared):
        each.set_speed("north", [1, 2, 3])
        each.step(2)
    for call, message in BAD_CALLS:
        with pytest.raises(berm.InputError, match=message):
            call(sim)
    for each in (sim, spared):
        each.step(2)
    assert hashes(sim) == hashes(spared)
    assert np.array_equal(sim.joint_command, spared.joint_command)


def test_its_description_cannot_be_changed_from_outside(sim):
    sim.joints.clear()
    sim.channels.clear()
    assert sim.joints
    with pytest.raises(dataclasses.FrozenInstanceError):
        sim.channels["time"].unit = "h"
    with pytest.raises(TypeError, match="snapshot"):
        pickle.dumps(sim)
