"""Renames of a Python parameter. «old|new» marks each expected change."""

import pytest

import codemods
from codemods.changes.conflict_kinds.general import GeneralConflict
from codemods.changes.conflict_kinds.python_parameters import ParameterConflict
from tests.support.memory import build_test_plan, migrate, split_before_after

FETCH = "def fetch(url, @=1):\n    return @\n"
CLIENT = "class Client:\n    def __init__(self, @=1):\n        self.secs = @\n"

HELPER = "class Helper:\n    def __init__(self, **kwargs): self.kwargs = kwargs\n    def get(self, key): return self.kwargs[key]\n"

FUNCTION_CASES = {
    "unused key of locals": HELPER + "def fetch(@):\n    return Helper(**locals()).get('url')",
    "other function": FETCH + "def sleep(secs): pass\nfetch(1, @=2), sleep(secs=2), dict(secs=2), {'secs': 2}",
    "closures": "def fetch(@, other=secs):\n    def inner(secs=@): return secs\n    return [@ for _ in @], lambda: @",
    "nonlocal": "def fetch(@):\n    def inner():\n        nonlocal @\n        @ += 1\n    del @",
    "f-strings": "def fetch(@):\n    return f'{@:{@}} secs «{secs=|secs={timeout!r»} «{secs=|secs={timeout»:.1f}'",
    "locals in a format": "def fetch(@):\n    return '%(@)s secs' % locals(), '{@}'.format(**locals())",
    "import rebinds it": "def fetch(@=None):\n    if not @:\n        from config import secs«| as timeout»",
    "overloads": "from typing import overload\n#overload\ndef fetch(@: int): ...\ndef fetch(@): ...\nfetch(@=1)",
    "alias and partial": FETCH
    + "from functools import partial\nget = fetch\nget(1, @=2)\npartial(fetch, @=2)\nbound = partial(fetch, 1)\nbound(@=3)",
    "forwarding wrappers": FETCH
    + "def inner(**options):\n    options.setdefault('@', 2)\n    return fetch(1, **options)\n"
    "def outer(**kwargs):\n    if '@' in kwargs: kwargs['@'] += kwargs.pop('@')\n    return inner(**kwargs)\nouter(@=3)",
    "mappings": FETCH + "a = {'@': 1}\nb = dict(a, @=2)\nb.update(@=3)\nfetch(1, **b), fetch(1, **{**a, '@': 4})",
    "stored keywords": FETCH + "class Job:\n    def __init__(self, **kwargs):\n        self.options = kwargs\n"
    "    def run(self):\n        return fetch(1, **self.options)\nJob(@=2)",
    "callback with keywords": FETCH
    + "def call(function, **kwargs):\n    return function(1, **kwargs)\ndef sleep(a, secs): pass\n"
    "call(fetch, @=1), call(sleep, secs=1)",
    "mapping in a subclass": FETCH + "class Base:\n    options = {}\n    def run(self):\n"
    "        url, options = 1, self.options\n        fetch(url, **options)\nclass Child(Base):\n    options = {'@': 1}",
    "default callback": FETCH + "def call(function=fetch, **kwargs): function(1, **kwargs)\ncall(@=1)",
    "expected output": FETCH + "assert repr(fetch) == '<fetch(secs={})>'.format(1)",
    "incompatible computed call": FETCH + "TABLE = [fetch]\nTABLE[0](1, 2, 3, secs=1), TABLE[0](secs=1, retries=2)",
    "thread": FETCH + "import threading\nthreading.Thread(target=fetch, kwargs={'@': 1})",
    "parametrized mapping": FETCH + "import pytest\n#pytest.mark.parametrize('a, b', [(1, {'@': 1})])\n"
    "def test_fetch(a, b):\n    fetch(a, **b)",
    "unpacking cannot repeat it": FETCH + "def run(options):\n    fetch(1, 2, **options), fetch(1, @=2, **options)",
    "function never escapes": FETCH + "def run(callback, other):\n    callback(secs=1), other.sleep(secs=1)",
    "key without a dispatcher": FETCH + "TABLE = [fetch]\ndef describe(): return {'secs': 1}",
    "dispatcher binds it by position": FETCH
    + "TABLE = [fetch]\ndef run(data): TABLE[0](1, 2, **data.options)\ndef describe(): return {'secs': 1}",
    "computed call binds it by position": FETCH + "TABLE = [fetch]\nTABLE[0](1, 2, secs=3)",
    "argument of a builtin": FETCH + "sorted(map(fetch, []), key=fetch)\ndef run(callback): callback(secs=1)",
    "mock assertion of a patched function": FETCH
    + "from unittest import mock\ndef check():\n    with mock.patch('net.fetch') as fake:\n"
    "        fetch(1, @=2)\n    fake.assert_called_with(1, @=2)",
    "injected mocks": FETCH + "from unittest.mock import patch\ndef sleep(secs): pass\n"
    "#patch('net.sleep')\n#patch('net.fetch')\ndef check(first, second):\n"
    "    first.assert_called_with(@=1), second.assert_called_with(secs=1)",
    "local alias": FETCH + "def run(callback, flag):\n    get = print if flag else fetch\n    get(1)\n"
    "    load = fetch\n    load(1, @=2), callback(secs=1)",
    "fixture parameter": FETCH + "import pytest\nfrom functools import partial\n#pytest.fixture(params=[fetch])\n"
    "def factory(request): return partial(request.param, @=2)",
    "overloaded wrapper": FETCH + "from typing import overload\n#overload\ndef wrap(**kwargs): ...\n"
    "def wrap(**kwargs): fetch(1, **kwargs)\nwrap(@=2)",
    "Google docstring": 'def fetch(@):\n    """Wait `@` secs.\n\n    Args:\n        @ (int): in secs.\n\n'
    '    Returns:\n        secs: a number.\n\n    >>> fetch(@=1)\n    """',
    "NumPy docstring": 'def fetch(a, @):\n    """Wait.\n\n    Parameters\n    ----------\n    a, @ : int\n    """',
    "Sphinx docstring": 'def fetch(@):\n    """Wait *@*.\n\n    :param int @: secs.\n    :type @: int\n    """',
    "click option": "import click\n#click.command()\n#click.option('-s', '--secs'«|, 'timeout'»)\ndef fetch(@): pass",
    "named click option": "import click\n#click.option('--wait', '@')\ndef fetch(@): pass",
    "route variable": "#app.route('/secs/<int:@>')\ndef fetch(@): pass",
}
METHOD_CASES = {
    "overrides": "class Client:\n    def fetch(self, @): pass\n"
    "class Retry(Client):\n    def fetch(self, @): super().fetch(@=@)\n"
    "class Other(Client):\n    def fetch(self, delay): pass\n"
    "class Proxy(Client):\n    def fetch(self, **kwargs): return kwargs['@']\ndef run(client):\n    client.fetch(@=1)",
    "receiver type from ty": "class Client:\n    def fetch(self, @): pass\nclass Dog:\n    def fetch(self, secs): pass\n"
    "def run(clients: list[Client], dogs: list[Dog]):\n    clients[0].fetch(@=1), dogs[0].fetch(secs=1)",
    "unknown receiver binds it by position": "class Client:\n    def fetch(self, @): pass\n"
    "def run(client, options): client.fetch(1, **options)",
    "inferred base lacks it": "class Base:\n    def fetch(self): pass\n"
    "class Other:\n    def fetch(self): pass\nclass Client:\n    def fetch(self, @=1): pass\n"
    "def run(clients: list[Base]):\n    clients[0].fetch(@=1)",
    "test double": "class Client:\n    def fetch(self, @): pass\nclass FakeClient:\n    def fetch(self, @): pass\n"
    "def run(client: Client):\n    client.fetch(@=1)\nrun(FakeClient())",
    "mock assertion": "class Client:\n    def fetch(self, @): pass\ndef check(mock):\n    mock.fetch.assert_called_with(@=1)",
}
CONSTRUCTOR_CASES = {
    "subclasses": CLIENT + "class Same(Client): pass\n"
    "class Own(Client):\n    def __init__(self, secs): super().__init__(@=secs)\n"
    "class Wide(Client):\n    def __init__(self, **kwargs): Client.__init__(self, **kwargs)\n"
    "Client(@=1), Same(@=1), Own(secs=1), Wide(@=1)",
    "virtual constructor": CLIENT + "    #classmethod\n    def create(cls): return cls(@=1)\n"
    "    def copy(self): return type(self)(@=self.secs)\nclass Own(Client):\n    def __init__(self, @): pass",
    "parallel __new__": CLIENT + "    def __new__(cls, @=1): return super().__new__(cls)",
    "allocator of an external base": "from datetime import time\nclass Client(time):\n"
    "    def __new__(cls, @=1): return time.__new__(cls, secs=@)",
    "mixin": CLIENT + "class Mixin:\n    def __init__(self, **kwargs): super().__init__(**kwargs)\n"
    "class Both(Mixin, Client): pass\nBoth(@=1)",
    "class docstring": 'class Client:\n    """A client.\n\n    Args:\n        @: a limit.\n\n    Attributes:\n'
    '        secs: the limit.\n    """\n    def __init__(self, @): pass',
}
RENAME_CASES = {
    **{name: ("net.fetch", text) for name, text in FUNCTION_CASES.items()},
    **{name: ("net.Client.fetch", text) for name, text in METHOD_CASES.items()},
    **{name: ("net.Client", text) for name, text in CONSTRUCTOR_CASES.items()},
    "class keyword": (
        "net.Base.__init_subclass__",
        "class Base:\n    def __init_subclass__(cls, @=1): pass\nclass Child(Base, @=2): pass",
    ),
    "call operator": (
        "net.Client.__call__",
        "class Client:\n    def __call__(self, @): pass\nclass Job:\n    def __init__(self): self.client = Client()\n"
        "    def run(self): self.client(@=1)\ndef run(client: Client): client(@=1)\n"
        "client = Client()\nclient(@=1), Client()(@=1), client.__call__(@=1)",
    ),
    "dependency": ("http3.get", "import http3\nhttp3.get(@=1), http3.post(secs=1)"),
    "stale caller": ("net.fetch", "def fetch(timeout): pass\nfetch(@=1)"),
}

UNRESOLVED = GeneralConflict.UNRESOLVED_OCCURRENCE
HELD_CASES = {
    "existing parameter": ("def fetch(secs, timeout): pass", ParameterConflict.PARAMETER_EXISTS),
    "local variable": ("def fetch(secs):\n    timeout = 1", ParameterConflict.VARIABLE_CAPTURE),
    "global variable": ("timeout = 1\ndef fetch(secs):\n    return timeout", ParameterConflict.VARIABLE_CAPTURE),
    "inner parameter": ("def fetch(secs):\n    return lambda timeout: secs", ParameterConflict.VARIABLE_CAPTURE),
    "keyword in **kwargs": ("def fetch(secs, **kwargs): pass\nfetch(1, timeout=2)", ParameterConflict.KEYWORD_CAPTURE),
    "wrapper's parameter": (
        FETCH + "def wrap(timeout, **kwargs): fetch(1, **kwargs)\nwrap(1, secs=2)",
        ParameterConflict.PARAMETER_EXISTS,
    ),
    "fixture": ("import pytest\n#pytest.fixture\ndef fetch(secs): pass", ParameterConflict.SUPPLIED_BY_NAME),
    "typer command": ("import typer\n#app.command()\ndef fetch(secs): pass", ParameterConflict.SUPPLIED_BY_NAME),
    "parsed arguments": (FETCH + "def main(arguments):\n    fetch(1, **vars(arguments))", UNRESOLVED),
    "loaded mapping": (FETCH + "import json\ndef wrap(**kwargs): fetch(1, **kwargs)\nwrap(**json.load(0))", UNRESOLVED),
    "mapping for two functions": (
        FETCH + "def sleep(secs): pass\noptions = {'secs': 1}\nfetch(1, **options), sleep(**options)",
        UNRESOLVED,
    ),
    "mapping filled by a helper": (
        FETCH + "def fill(options): options['secs'] = 1\ndef run():\n    a = {}\n    fill(a)\n    fetch(1, **a)",
        UNRESOLVED,
    ),
    "dispatch table": (FETCH + "TABLE = {'a': fetch}\nTABLE['a'](1, secs=2)", UNRESOLVED),
    "template filter": (FETCH + "FILTERS = {'get': fetch}\nrender('{{ a|get(secs=2) }}')", UNRESOLVED),
    "used key of locals": (
        HELPER + "def fetch(secs):\n    helper = Helper(**locals())\n    helper.get('secs')",
        UNRESOLVED,
    ),
    "arguments stored for a callback": (
        FETCH + "def install(app): app.add(fetch)\ndef parse(): return {'attrs': {'secs': 1}}",
        UNRESOLVED,
    ),
    "dispatcher leaves it unbound": (
        FETCH + "TABLE = [fetch]\ndef run(data): TABLE[0](1, **data.options)\ndef describe(): return {'secs': 1}",
        UNRESOLVED,
    ),
    "dispatcher in a library": (
        FETCH + "import threading\nTABLE = [fetch]\ndef describe(): return {'secs': 1}\n"
        "threading.Thread(target=TABLE[0], kwargs=describe())",
        UNRESOLVED,
    ),
    "callback protocol": (
        FETCH + "from typing import Protocol\nclass Handler(Protocol):\n    def __call__(self, url, secs): ...\n"
        "def run(handler: Handler): handler(1, secs=2)\nrun(fetch)",
        UNRESOLVED,
    ),
    "returned local alias": (
        FETCH + "def select():\n    get = fetch\n    return get\nselect()(1, secs=2)",
        UNRESOLVED,
    ),
    "computed fixture parameters": (
        FETCH + "import pytest\ndef list_all(): return [fetch]\n#pytest.fixture(params=list_all())\n"
        "def result(request): return request.param(1, secs=2)",
        UNRESOLVED,
    ),
    "argument of a shadowed builtin": (
        FETCH + "def map(function): function(1, secs=2)\nmap(fetch)",
        UNRESOLVED,
    ),
    "fragment of a template call": (
        FETCH + "FILTERS = {'get': fetch}\nrender('{{ a|get(%s) }}' % 'secs=2')",
        UNRESOLVED,
    ),
    "escaping locals": ("def fetch(secs):\n    return send(**locals())", UNRESOLVED),
    "signature introspection": (FETCH + "import inspect\ninspect.signature(fetch).parameters['secs']", UNRESOLVED),
    "decorator's wrapper": (
        "def log(function):\n    def wrapper(secs): return function(secs)\n    return wrapper\n"
        "#log\ndef fetch(secs): pass\nfetch(secs=1)",
        UNRESOLVED,
    ),
    "patched with a function": (
        FETCH
        + "def fake(url, secs): pass\ndef run(patcher):\n    patcher.setattr('net.fetch', fake)\nfetch(1, secs=2)",
        UNRESOLVED,
    ),
    "patched with a lambda": (
        FETCH + "import net\nnet.fetch = lambda url, secs: 1\nfetch(1, secs=2)",
        UNRESOLVED,
    ),
}


def create_rule(function, old="secs", new="timeout", **options):
    return codemods.rule("symbols", f"{function}({old})", f"{function}({new})", **options)


def expand_marks(text):
    """Return the text before and after, where `@` is the renamed parameter and `#` begins a decorator."""
    return split_before_after(text.replace("@", "«secs|timeout»").replace("#", "@"))


@pytest.mark.parametrize(("function", "text"), RENAME_CASES.values(), ids=RENAME_CASES)
def test_rename(function, text):
    before, after = expand_marks(text)
    assert migrate({"net.py": before}, create_rule(function)) == {"net.py": after}
    assert migrate({"net.py": after}, create_rule(function)) == {"net.py": after}


@pytest.mark.parametrize(("text", "expected_kind"), HELD_CASES.values(), ids=HELD_CASES)
def test_hold(text, expected_kind):
    plan = build_test_plan({"net.py": expand_marks(text)[0]}, create_rule("net.fetch"))
    assert ({hold.conflict.kind for hold in plan.holds}, plan.changes) == ({expected_kind}, [])


def test_stubs_callers_and_documents_are_updated():
    marked_files = {
        "net.py": FETCH,
        "net.pyi": "def fetch(url, @: int = ...): ...",
        "app.py": "from net import fetch as get\ndef wrap(**kwargs): get(1, **kwargs)",
        "settings.py": "OPTIONS = {'@': 1}",
        "main.py": "import app, settings\napp.wrap(@=1), app.wrap(**settings.OPTIONS)",
        "README.md": "Call `fetch(url, @=2)` to wait 2 secs.",
    }
    before, after = ({path: expand_marks(text)[index] for path, text in marked_files.items()} for index in (0, 1))
    assert migrate(before, create_rule("net.fetch")) == after


def test_parametrized_test_parameter():
    before, after = expand_marks(
        "import pytest\n#pytest.mark.parametrize('a,@', [(1, 'secs')])\ndef test_a(a, @): pass"
    )
    assert migrate({"test_net.py": before}, create_rule("test_net.test_a")) == {"test_net.py": after}


def test_two_parameters_swap():
    rules = create_rule("net.fetch", "a", "b"), create_rule("net.fetch", "b", "a")
    before, after = split_before_after("def fetch(«a|b», «b|a»):\n    return «a|b» - «b|a»\nfetch(«a|b»=1, «b|a»=2)")
    assert migrate({"net.py": before}, *rules) == {"net.py": after}


def test_two_rules_share_a_mapping():
    before, after = expand_marks(FETCH + "def sleep(@): pass\na = {'@': 1}\nfetch(1, **a), sleep(**a)")
    assert migrate({"net.py": before}, create_rule("net.fetch"), create_rule("net.sleep")) == {"net.py": after}


def test_function_and_its_parameter_are_renamed_together():
    before, after = expand_marks("def «fetch|get»(@): pass\n«fetch|get»(@=1)")
    rules = create_rule("net.fetch"), codemods.rule("symbols", "net.fetch", "net.get")
    assert migrate({"net.py": before}, *rules) == {"net.py": after}


def test_distinctive_name_is_updated_in_messages():
    before, after = split_before_after(
        "def fetch(«max_secs|timeout»):\n    raise ValueError('«max_secs|timeout» is negative')\n# Set «max_secs|timeout»."
    )
    assert migrate({"net.py": before}, create_rule("net.fetch", "max_secs")) == {"net.py": after}


@pytest.mark.parametrize(("policy", "expected_keyword"), [("rename", "timeout"), ("skip", "secs")])
def test_unresolved_policy(policy, expected_keyword):
    files = {"net.py": "def fetch(secs): pass\n[fetch][0](secs=1)\n"}
    expected_text = f"def fetch(timeout): pass\n[fetch][0]({expected_keyword}=1)\n"
    assert migrate(files, create_rule("net.fetch", unresolved=policy)) == {"net.py": expected_text}


@pytest.mark.parametrize(("key", "expected_hold_count"), [("other", 0), ("fetch", 1)])
def test_configuration_key_is_held_only_with_the_function_name(key, expected_hold_count):
    files = {"net.py": "def fetch(secs): pass\nTABLE = [fetch]\n", "jobs.toml": f"[{key}]\nsecs = 1\n"}
    assert len(build_test_plan(files, create_rule("net.fetch")).holds) == expected_hold_count


def test_unpacking_is_traced_through_an_attribute_in_another_file():
    files = {
        "job.py": "class Job:\n    def __init__(self, **kwargs): self.options = kwargs\n",
        "net.py": "from job import Job\ndef fetch(secs): pass\ndef run(job: Job): fetch(**job.options)\n",
        "main.py": "import job, json\njob.Job(**json.load(0))\n",
    }
    assert [hold.locations[0].path for hold in build_test_plan(files, create_rule("net.fetch")).holds] == ["main.py"]


def test_unparsable_caller_holds():
    plan = build_test_plan({"net.py": "def fetch(secs): pass", "app.py": "fetch(secs=1"}, create_rule("net.fetch"))
    assert [hold.conflict.kind for hold in plan.holds] == [ParameterConflict.UNPARSABLE_CALLER]


def test_a_key_is_held_if_a_dispatcher_in_another_file_can_pass_it_to_the_function():
    files = {
        "app.py": "def greet(name):\n    return name\n",
        "bus.py": "HANDLERS = []\ndef emit(event):\n    return [handler(**event) for handler in HANDLERS]\n",
        "wiring.py": "import app, bus\nbus.HANDLERS.append(app.greet)\n",
        "main.py": "import bus, wiring\nqueue = []\nqueue.append({'name': 1})\nbus.emit(queue.pop())\n",
    }
    plan = build_test_plan(files, codemods.rule("symbols", "app.greet(name)", "app.greet(person)"))
    assert [(hold.conflict.kind, hold.locations[0].path) for hold in plan.holds] == [(UNRESOLVED, "main.py")]
