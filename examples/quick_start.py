"""Digs in four worlds at once, each with its own soil, and prints what the buckets hold."""

import numpy as np

import berm

simulation = berm.Simulation("tasks/fill-bucket", worlds=4, seed=1)
joints = ["backhoe.boom", "backhoe.arm", "backhoe.bucket"]
bucket = simulation.bodies.index("backhoe.bucket")

# Lower the bucket, drag it, curl it and lift it. A command has a row for each world.
for angles_deg in [(24, 0, 35), (24, -28, 20), (26, -30, -55), (42, -25, -85)]:
    simulation.set_position(joints, np.tile(np.radians(angles_deg), (4, 1)))
    simulation.step(round(1.5 * simulation.steps_per_second))

payload = simulation.read("payload")[:, bucket]
print("Payload in kg:", payload.round(1))
assert (payload > 0).all()
