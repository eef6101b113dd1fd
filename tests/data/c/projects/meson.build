# A test's name begins with the verdict that it should get.
project('properties', 'c')
actor = executable('actor', 'test_main.c', link_with: static_library('act', 'act.c'), build_by_default: false)

test('passed_plainly', actor)
test('failed_plainly', actor, args: ['exit', '3'], suite: 'some')
test('skipped_by_status', actor, args: ['exit', '77'])
test('skipped_as_known_bug', actor, args: ['exit', '1'], should_fail: true)
test('failed_by_passing', actor, should_fail: true, suite: 'some')
test('passed_with_environment', actor, args: ['show', 'V'], env: ['V=1'])
test('passed_in_folder', actor, args: ['need', 'act.c'], workdir: meson.current_source_dir())
test('passed_in_tap', actor, args: ['say', '1..2', 'say', 'ok 1', 'say', 'ok 2'], protocol: 'tap')
test('failed_in_tap', actor, args: ['say', '1..1', 'say', 'not ok 1'], protocol: 'tap')
