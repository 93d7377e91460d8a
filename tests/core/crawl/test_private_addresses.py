"""The addresses named here are only judged. Every request goes to a server of the test's own."""

import socket
from ipaddress import IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.crawl.crawler import crawl
from nightdesk.core.crawl.private_addresses import home_among, is_public
from nightdesk.core.crawl.sources import source_health
from nightdesk.core.crawl.stories import fetch_article
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Article
from nightdesk.core.store.crawling import all_sources, mark_public
from tests.core.crawl.web import follow, front_page, redirect, story, waiting

MARCH = "Teachers march for pay"


@pytest.fixture
def inner(site, monkeypatch):
    """A server that no source is at, which also answers to the name inner.test."""
    resolve = socket.getaddrinfo

    def resolve_inner(host, *others, **named):
        return resolve("127.0.2.1" if host == "inner.test" else host, *others, **named)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_inner)
    server = site({"/a": story("Payroll"), "/": front_page({"/a": MARCH})}, "127.0.2.1")
    server.named_url = server.url.replace("127.0.2.1", "inner.test")
    return server


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *("0.0.0.0", "224.0.0.1", "255.255.255.255", "::1", "::", "fe80::1%eth0", "fd00::1"),
        *("fec0::1", "ff02::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_these_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "172.32.0.1", "2606:2800:220:1::1"])
def test_these_are_public(address):
    assert is_public(address)


@given(st.ip_addresses(v=4))
def test_wrapping_an_address_in_ipv6_changes_nothing(ip):
    for wrapped in (f"::ffff:{ip}", f"64:ff9b::{ip}", IPv6Address(0x2002 << 112 | int(ip) << 80)):
        assert is_public(str(wrapped)) == is_public(str(ip))


def test_only_a_wholly_private_source_has_a_home():
    assert home_among(["10.0.0.5"]) == {"10.0.0.5"}
    assert not home_among(["93.184.216.34", "10.0.0.5"])
    assert not home_among(["169.254.1.1"])


def test_no_link_redirect_or_name_leads_to_another_private_address(dataset, site, inner):
    mapped = inner.url.replace("127.0.2.1", "[::ffff:127.0.2.1]")
    direct = [f"{url}/a" for url in (inner.url, inner.named_url, mapped)]
    paper = site({"/go": redirect(direct[0]), "/named": redirect(direct[1])})
    paper.pages["/"] = front_page(dict.fromkeys([*direct, "/go", "/named"], MARCH))
    follow(dataset, paper.url)
    assert [crawl(dataset).totals.failed for _ in range(2)] == [5, 5]
    assert inner.paths == [] and waiting(dataset) == []


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
def test_a_source_cannot_redirect_there_either(dataset, site, inner, path):
    follow(dataset, site({path: redirect(inner.url)}).url)
    crawl(dataset)
    assert source_health(dataset)[0].detail == "leads to the private address 127.0.2.1"
    assert inner.paths == []


def test_a_private_source_is_crawled_but_lends_its_address_to_no_other(dataset, site, inner):
    paper = site({"/": front_page({f"{inner.named_url}/{name}": MARCH for name in "ab"})})
    follow(dataset, paper.url, inner.named_url)
    assert crawl(dataset).totals.new == 1
    assert inner.paths == ["/robots.txt", "/", "/a"]


def test_a_source_that_was_once_public_cannot_move_indoors(dataset, inner):
    follow(dataset, inner.named_url)
    mark_public(dataset.store, all_sources(dataset.store)[0].id)
    crawl(dataset)
    assert inner.paths == []


def test_imported_and_pasted_addresses_are_guarded_too(dataset, site, inner):
    paper = site({"/go": redirect(f"{inner.url}/a")})
    for url in (f"{paper.url}/go", f"{inner.named_url}/a"):
        add_article(dataset, Article(url=url))
        with pytest.raises(NightdeskError, match="private address"):
            fetch_article(url, dataset.settings)
    assert crawl(dataset).totals.failed == 2
    assert inner.paths == []


def test_a_proxy_in_the_environment_is_never_used(dataset, site, inner, monkeypatch):
    proxy = site({})
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(name, proxy.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    paper = site({"/": front_page({"/a": MARCH, f"{inner.url}/a": MARCH}), "/a": story(MARCH)})
    follow(dataset, paper.url)
    assert crawl(dataset).totals.new == 1
    assert proxy.paths == inner.paths == []
