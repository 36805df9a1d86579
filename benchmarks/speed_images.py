"""Omniglot images per second from disk to labels, beside easyfsl with an ImageNet ResNet-18."""

import statistics
import zipfile
from pathlib import Path

from common import api_rate, heading, parser, row, scratch, timed

# The peer is timed warm, without its imports, with whichever number of workers suits it best.
PEER = """
import sys, time, timm, torch
from easyfsl.methods import PrototypicalNetworks
from torchvision import datasets, transforms as t
steps = t.Compose([t.Resize([32, 32]), t.CenterCrop(28), t.ToTensor()])
images = datasets.ImageFolder(sys.argv[1], steps)
model = PrototypicalNetworks(timm.create_model("resnet18.a1_in1k", True, num_classes=0)).eval()
def rate(workers):
    started = time.perf_counter()
    for batch, _ in torch.utils.data.DataLoader(images, 128, num_workers=workers):
        model(batch).argmax(1)
    return len(images) / (time.perf_counter() - started)
with torch.inference_mode():
    support = torch.stack([images[n][0] for n in range(100)])
    model.process_support_set(support, torch.arange(20).repeat(5))
    print(max(rate(0), rate(2)))
"""


def omniglot_rates(kit, images, caches):
    peer = float(timed("-c", PEER, images)[2])
    cold, cached = (api_rate(kit, images, caches / "api") for _ in range(2))
    seconds, _, output = timed("-m", "handful", "classify", kit, images, cache=caches / "command")
    return peer, cold, (output.count("\n") - 1) / seconds, cached


def main():
    data = parser(__doc__).parse_args().data
    with scratch() as folder:
        work = Path(folder)
        with zipfile.ZipFile(data / "omniglot" / "images_evaluation.zip") as archive:
            archive.extractall(work)
        images, kit = work / "images_evaluation", work / "kit.handful"
        characters = sorted(images.glob("*/*"))
        lines = [f"{f},{n}" for n, c in enumerate(characters[:20]) for f in sorted(c.iterdir())[:5]]
        (work / "examples.csv").write_text("\n".join(lines))
        timed("-m", "handful", "teach", work / "examples.csv", "-o", kit)
        rounds = [omniglot_rates(kit, images, work / str(n)) for n in range(3)]
        peer, *ours = map(statistics.median, zip(*rounds, strict=True))
        rates = [f"{rate:,.0f} ({rate / peer:.1f}x)" for rate in ours]
        heading("images/s", "peer", "API", "command", "API, cached")
        row("Omniglot", f"{peer:,.0f}", *rates)

        photos = sorted((data / "photos").glob("*/*"))
        (work / "photos.csv").write_text(
            "\n".join(f"{f.resolve()},{f.parent.name}" for f in photos[:20])
        )
        line = ("-m", "handful", "teach", work / "photos.csv", "-o", kit)
        first = timed(*line, cache=work / "c")[0]
        one = [
            timed("-m", "handful", "classify", kit, f, cache=work / "c")[0] for f in photos[20:25]
        ]
        rate = api_rate(kit, data / "photos", work / "c")
        heading("photos", "first use, s", "one photo after it, s", "photos/s")
        row("dinov2-small", f"{first:.0f}", f"{statistics.median(one):.2f}", f"{rate:.0f}")


if __name__ == "__main__":
    main()
