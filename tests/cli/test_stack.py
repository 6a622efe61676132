import resource

from modelreview.core.stack import with_room


def faults_of_a_loop_at(depth):
    if depth:
        return faults_of_a_loop_at(depth - 1)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for _ in range(2000):
        (lambda: None)()
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before


def test_no_depth_makes_each_call_map_memory():
    assert max(with_room(faults_of_a_loop_at, depth) for depth in range(400)) < 1000
