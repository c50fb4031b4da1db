"""`Config` and `Resources`."""

import pickle
import warnings
from pathlib import Path

import pytest

from yarn_fair import ArgumentError, Config, FairScheduler, InputError, InputWarning, NotFoundError, Resources

FIXTURES = Path(__file__).parents[2] / "fixtures"
ETC = FIXTURES / "config/etc"
GPU = "yarn.io/gpu"


def test_resources_are_values():
    size = Resources(2048, 1, {GPU: 1, "fpga": 0})
    assert (size.memory, size.vcores, size.custom) == (2048, 1, {GPU: 1})
    assert eval(repr(size)) == pickle.loads(pickle.dumps(size)) == size
    assert len({size, size + size - size, Resources(2048, 1)}) == 2
    assert 2 * size == size * 2 == Resources(4096, 2, {GPU: 2})
    assert size and not size - size
    assert Resources(1, 1).fits_in(size) and not size.fits_in(Resources(9999, 9))
    with pytest.raises(ArgumentError, match="64 bits"):
        size * 2**62
    with pytest.raises(AttributeError):
        size.memory = 1
    with pytest.raises(TypeError):
        Resources(1.5, 1)


def test_custom_resources_go_by_name():
    yarn = FairScheduler(Config(set={"yarn.resource-types": f"fpga,{GPU}"}))
    plain, with_gpu = yarn.add_node(0, "n1", Resources(8192, 8)), yarn.add_node(0, "n2", Resources(8192, 8, {GPU: 1}))
    app = yarn.submit(0, "train")
    size = yarn.ask(0, app, Resources(1000, 1, {GPU: 1}))
    yarn.update(0)
    yarn.heartbeat(0, plain)
    yarn.heartbeat(0, with_gpu)
    (container,) = pickle.loads(pickle.dumps(yarn.containers(app)))
    assert (container.node, container.size, size) == (with_gpu, size, Resources(1024, 1, {GPU: 1}))
    for name in ("gpu", "vcores"):
        with pytest.raises(ArgumentError, match=f'"{name}" is none of .* yarn.resource-types'):
            yarn.ask(0, app, Resources(1024, 1, {name: 1}))


@pytest.mark.filterwarnings("ignore::yarn_fair.InputWarning")
class TestFiles:
    def test_a_folder_is_its_files(self):
        config = Config(conf_dir=ETC)
        site = [ETC / f"{name}.xml" for name in ("core-site", "yarn-site", "resource-types")]
        assert config == Config(str(ETC / "pools.xml"), site=site, profiles=ETC / "resource-profiles.json")
        assert config == Config(conf_dir=ETC, xml=(ETC / "pools.xml").read_text())
        assert {"root.prod", "root.people"} <= set(config.queues)
        assert (
            config.resource_types
            == Config(site=ETC / "resource-types.xml").resource_types
            == ["memory-mb", "vcores", "scratch"]
        )

    def test_keywords_override_a_folder(self):
        config = Config(conf_dir=ETC, xml="<allocations/>", set={"yarn.scheduler.fair.update-interval-ms": 123})
        assert "root.prod" not in config.queues and config.to_dict()["settings"]["update_interval"] == 123

    def test_profiles(self):
        config = Config(conf_dir=ETC)
        assert config.profiles["spill"] == Resources(4096, 1, {"scratch": 1000})
        assert config.profile("default", Resources(4096, 0)) == Resources(4096, 2)
        yarn = FairScheduler(config)
        app = yarn.submit(0, "etl", queue="prod", master="default")
        assert yarn.app(app).requests[0].size == Resources(2048, 2)
        assert yarn.ask(0, app, "spill", priority=1) == config.profiles["spill"]
        with pytest.raises(NotFoundError, match="huge"):
            yarn.ask(0, app, "huge")

    def test_configurations_pickle(self):
        configs = [
            Config(),
            Config(hadoop="2.10.1"),
            Config(conf_dir=ETC),
            Config(FIXTURES / "config/older-cluster.xml"),
        ]
        configs += [Config(path) for path in sorted(FIXTURES.glob("**/fair-scheduler.xml"))]
        again = pickle.loads(pickle.dumps(configs))
        assert again == configs and set(again) == set(configs) and len(set(configs)) > 10

    def test_a_reload_reads_a_file(self):
        yarn = FairScheduler()
        yarn.reload(0, ETC / "pools.xml")
        assert yarn.queue("prod").weight == 3


def test_the_release_is_followed():
    def queues(hadoop):
        return [queue.name for queue in FairScheduler(Config(hadoop=hadoop)).queues()]

    assert (queues("3.3"), queues(None), Config().hadoop) == (["root", "root.default"], ["root"], "3.5")


def test_a_finding_is_a_warning_at_the_callers_line():
    misspelt = '<allocations>\n<queue name="a"><wieght>2</wieght></queue></allocations>'
    with pytest.warns(InputWarning) as caught:
        Config(xml=misspelt, set={"yarn.scheduler.fair.premption": True})
    first, second = (warning.message for warning in caught)
    assert (first.code, first.file, first.line, caught[0].filename) == ("misspelt_element", "xml", 2, __file__)
    assert "weight" in first.remedy and second.code == "unknown_property"

    yarn = FairScheduler()
    with warnings.catch_warnings(), pytest.raises(InputWarning):
        warnings.simplefilter("error")
        yarn.reload(0, xml=misspelt)
    assert yarn.config == Config()


def test_what_hadoop_refuses_is_a_warning_or_if_strict_an_error():
    path = FIXTURES / "config/older-cluster.xml"
    with pytest.warns(InputWarning) as caught:
        Config(path)
    assert any("Hadoop refuses the file" in str(warning.message) for warning in caught)
    with pytest.raises(InputError) as error:
        Config(path, strict=True)
    assert error.value.file == str(path) and error.value.line and error.value.remedy


@pytest.mark.parametrize(
    ("keywords", "file", "line", "words"),
    [
        ({"xml": '<allocations>\n<queue name="a"><weight>x</weight></queue></allocations>'}, "xml", 2, '"x"'),
        ({"allocations": "missing.xml"}, "missing.xml", None, "readable file"),
        ({"allocations": "<allocations/>"}, "allocations", None, "xml="),
        ({"allocations": "a.xml", "xml": "<allocations/>"}, "xml", None, "only one"),
        ({"conf_dir": "missing"}, "missing", None, "etc/hadoop"),
        ({"site": {"a": "b"}}, "site", None, "set="),
        ({"set": {"yarn.scheduler.minimum-allocation-mb": "lots"}}, "--set", None, "lots"),
        ({"set": {"a=b": "c"}}, "set", None, "a=b"),
        ({"hadoop": "4.0"}, "hadoop", None, "3.3.6"),
    ],
)
def test_bad_input_names_its_place_and_a_remedy(keywords, file, line, words):
    with pytest.raises(InputError, match=words) as caught:
        Config(**keywords)
    assert (caught.value.file, caught.value.line) == (file, line) and caught.value.cause and caught.value.remedy


def test_a_value_that_could_be_misread_is_refused():
    for keywords in ({"set": {"yarn.resource-types": ["a", "b"]}}, {"set": {"a": None}}, {"hadoop": 2.10}):
        with pytest.raises(TypeError):
            Config(**keywords)
    with pytest.raises(TypeError, match="xml="):
        FairScheduler().reload(0)
