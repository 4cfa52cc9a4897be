"""Reads the reports for their tests, without a browser."""

from html.parser import HTMLParser

from support import GateTest


def above_the_fold(outcome):
    """Return the Markdown before its fold."""
    return outcome.text("md").partition("<details>")[0]


class Node:
    """An element, whose children are elements and texts."""

    def __init__(self, tag, attrs):
        self.tag, self.attrs, self.children = tag, attrs, []
        self.classes = attrs.get("class", "").split()

    @property
    def text(self):
        return "".join(child if type(child) is str else child.text for child in self.children)

    def walk(self):
        for child in self.children:
            if type(child) is not str:
                yield child
                yield from child.walk()

    def all(self, name):
        """Return the descendants that have this tag, or after a dot, this class."""
        return [node for node in self.walk() if name == node.tag or name[1:] in node.classes]

    def one(self, name):
        return self.all(name)[0]

    def texts(self, name):
        return [node.text for node in self.all(name)]


class Document(HTMLParser):
    """A page as a tree, with its cases by ID."""

    def __init__(self, html):
        super().__init__()
        self.size, self.stack = len(html.encode()), [Node("", {})]
        self.feed(html)
        self.root = self.stack[0]
        self.cases = {case.one("code").text: case for case in self.root.all(".case")}
        self.targets = {node.attrs["id"]: node for node in self.root.walk() if "id" in node.attrs}

    def handle_starttag(self, tag, attrs):
        node = Node(tag, dict(attrs))
        self.stack[-1].children.append(node)
        if tag != "meta":
            self.stack.append(node)

    def handle_endtag(self, tag):
        assert self.stack.pop().tag == tag

    def handle_data(self, data):
        self.stack[-1].children.append(data)

    def follow(self, link):
        return self.targets[link.attrs["href"][1:]]

    def view(self, name):
        """Return the IDs of the cases that have every class that a filter's chip picks."""
        chip = self.targets[name.removeprefix("#")]
        picked = {word.removeprefix("picks-") for word in chip.classes if word.startswith("picks-")}
        wanted = picked - {"all", "any"}
        return [case_id for case_id, case in self.cases.items() if wanted <= set(case.classes)]

    def opened(self):
        return [case_id for case_id, case in self.cases.items() if "open" in case.children[0].attrs]


def ids(*numbers):
    return [f"c{number}" for number in numbers]


def for_each_case(count, **fields):
    """Give each case the same fields. In a text, {} stands for the case's number."""
    return {f"c{i}": {key: value.format(i) for key, value in fields.items()} for i in range(count)}


def one_case_run(*rows):
    """Return a run of one case, from its trials."""
    results = [{"id": "c0", "trial": i, "passed": True} | row for i, row in enumerate(rows)]
    return {"suite": "v1", "run": "run", "results": results}


class PageTest(GateTest):
    def read(self, outcome):
        """Parse the page, and check its size and that every link has a target."""
        self.assertEqual(outcome.err, "")
        page = Document(outcome.text("html"))
        self.assertLessEqual(page.size, 5_000_000)
        links = {link.attrs["href"].removeprefix("#") for link in page.root.all("a")}
        self.assertEqual(links - page.targets.keys(), set())
        return page

    def page(self, *arguments):
        return self.read(self.gate(*arguments))

    def page_of(self, *arguments):
        folder = self.scratch() / "out"
        return self.read(self.main(*arguments, "--out-dir", folder, folder=folder))


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data
