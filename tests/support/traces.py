"""Small invented profiler traces."""

import json

MI300X = {"id": 0, "name": "AMD Instinct MI300X", "numSms": 304, "computeMajor": 9, "computeMinor": 4}


def linear(m, n, k, dtype="c10::Half"):
    """The arguments of `aten::mm` under a linear layer, for sizes as BLAS sees them."""
    return {"Input Dims": [[n, k], [k, m]], "Input Strides": [[k, 1], [1, k]], "Input type": [dtype] * 2}


class Trace:
    def __init__(self, device=MI300X):
        self.events, self.device, self.now = [], device, 0

    def event(self, cat, name, dur, args, ts=None, tid=1):
        ts = self.now if ts is None else ts
        self.events.append(
            {"ph": "X", "cat": cat, "name": name, "pid": 1, "tid": tid, "ts": ts, "dur": dur, "args": args}
        )

    def launch(self, us, kernel="kernel", by="hipLaunchKernel", tid=1):
        link = {"correlation": len(self.events), "device": 0}
        self.event("cuda_runtime", by, 1, link, self.now + 2, tid)
        self.event("kernel", kernel, us, link, self.now + 1000, 7)
        return self

    def call(self, args, us, kernel="kernel", op="aten::mm", times=1, within=()):
        for _ in range(times):
            for name, outer in within:
                self.event("cpu_op", name, 8, outer)
            self.event("cpu_op", op, 5, args, self.now + 1)
            self.launch(us, kernel)
            self.now += 10
        return self

    def text(self, **options):
        return json.dumps({"deviceProperties": [self.device], "traceEvents": self.events}, **options)

    def write(self, path):
        path.write_text(self.text(indent=1))
        return path
