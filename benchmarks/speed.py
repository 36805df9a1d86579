"""Every timing, one script after another. Name some to run only those."""

import subprocess
import sys
from pathlib import Path

from common import parser

PARTS = ("sounds", "images", "teaching", "scores", "finding", "studio")

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("parts", nargs="*", help=", ".join(PARTS))
    options = arguments.parse_args()
    for part in options.parts or PARTS:
        print(f"\n## {part.capitalize()}", flush=True)
        script = Path(__file__).with_name(f"speed_{part}.py")
        subprocess.run([sys.executable, script, "--data", options.data], check=True)
