window.BENCHMARK_DATA = {"entries": {"Time": [
{"commit": {"id": "c0", "timestamp": "2024-01-01T10:00:00Z"}, "tool": "cargo", "benches": [{"name": "b", "value": 100, "unit": "ns/iter"}]},
{"commit": {"id": "c1", "timestamp": "2024-01-02T10:00:00Z"}, "tool": "cargo", "benches": [{"name": "b", "value": 100, "unit": "ns/iter"}]},
{"commit": {"id": "c2", "timestamp": "2024-01-03T10:00:00Z"}, "tool": "cargo", "benches": [{"name": "b", "value": 100, "unit": "ns/iter"}]},
{"commit": {"id": "c3", "timestamp": "2024-01-04T10:00:00Z"}, "tool": "cargo", "benches": [{"name": "b", "value": 100, "unit": "ns/iter"}]},
{"commit": {"id": "c4", "timestamp": "2024-01-05T10:00:00Z"}, "tool": "cargo", "benches": [{"name": "b", "value": 100, "unit": "ns/iter"}]},
{"commit": {"id": "c5", "timestamp": "2024-01-06T10:00:00Z"}, "tool": "cargo", "benches": [{"name": "b", "value": 120, "unit": "ns/iter"}]},
{"commit": {"id": "c6", "timestamp": "2024-01-07T10:00:00Z"}, "tool": "cargo", "benches": [{"name": "b", "value": 120, "unit": "ns/iter"}]},
{"commit": {"id": "c7", "timestamp": "2024-01-08T10:00:00Z"}, "tool": "cargo", "benches": [{"name": "b", "value": 120, "unit": "ns/iter"}]},
{"commit": {"id": "c8", "timestamp": "2024-01-09T10:00:00Z"}, "tool": "cargo", "benches": [{"name": "b", "value": 120, "unit": "ns/iter"}]},
{"commit": {"id": "c9", "timestamp": "2024-01-10T10:00:00Z"}, "tool": "cargo", "benches": [{"name": "b", "value": 120, "unit": "ns/iter"}]}
]}}
