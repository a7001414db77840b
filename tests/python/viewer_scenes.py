"""Small scenes for the viewer's tests."""

# A blade on a slide, which pushes along x at 0.5 m/s.
BLADE = """
format = 1
[simulation]
duration = 1.0
[terrain]
soil = "sand-1"
{ground}
depth = 1.0
resolution = 0.125

[body.blade]
mass = 100.0
position = [{x}, {y}, {z}]
shapes = [{{ box = [0.04, 1.0, 0.8], position = [-0.02, 0.0, 0.4] }}]
[body.blade.tool]
cutting_edge = [[0.0, -0.5, 0.0], [0.0, 0.5, 0.0]]
top_edge = [[0.0, -0.5, 0.8], [0.0, 0.5, 0.8]]
plate_normal = [1.0, 0.0, 0.0]
[joint.push]
type = "prismatic"
parent = "world"
child = "blade"
anchor = [{x}, {y}, {z}]
axis = [1.0, 0.0, 0.0]
motor = {{ speed = 0.5, max_effort = 1e6 }}
"""

FLAT = BLADE.format(ground="size = [12.0, 6.0]", x=0.0, y=0.0, z=-0.25)

# A body with a shape of every kind, which a cylinder leans.
MAST = """
[body.mast]
mass = 50.0
position = [-2.0, 2.0, 2.0]
shapes = [
  { capsule = [0.1, 1.0] },
  { sphere = 0.2, position = [0.0, 0.0, 1.0] },
  { cylinder = [0.3, 0.2], position = [0.0, 0.0, -0.9] },
  { hull = [[0.5, 0.0, 0.0], [0.9, 0.0, 0.0], [0.5, 0.4, 0.0], [0.5, 0.0, 0.4]] },
]
[joint.lean]
type = "hinge"
parent = "world"
child = "mast"
anchor = [-2.0, 2.0, 1.0]
axis = [0.0, 1.0, 0.0]
[joint.ram]
type = "cylinder"
parent = "world"
child = "mast"
anchor = [-4.0, 2.0, 1.0]
child_anchor = [-2.0, 2.0, 2.0]
motor = { speed = 0.2, max_effort = 1e5 }
"""
