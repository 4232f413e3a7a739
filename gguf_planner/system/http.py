"""HTTP GET with time limits, prompt cancelling, the user's proxies and certificates, and a login that stays home."""

import logging
import os
import queue
import re
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import field
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin, urlsplit

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import PlannerError
from gguf_planner.core.frozen import frozen
from gguf_planner.core.message import Message
from gguf_planner.core.right_of_way import RIGHT_OF_WAY
from gguf_planner.core.units import KIB, MIB
from gguf_planner.core.version import VERSION

if TYPE_CHECKING:
    import httpx2

_log = logging.getLogger(__name__)

_REDIRECTS = (301, 302, 303, 307, 308)
_MAX_REDIRECTS = 10
_BUSY = (500, 502, 503, 504)
_RETRY_PAUSES = (0.1, 0.5, 2.0)
_BATCH_BYTES = 512 * KIB
_POLL_SECONDS = 0.05
_WHOLE_BODY_TIMEOUTS = 3
_SLOWEST_BYTES_A_SECOND = 10 * KIB
_BUNDLE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


class NetworkError(PlannerError):
    """No usable answer came, and one may come later."""


def origin(url: str) -> str:
    """Scheme, host and port, in one spelling and without a password."""
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    return f"{parts.scheme}://{host}"


def host(url: str) -> str:
    """The part of an address that is safe to show: its query may be a signature."""
    return origin(url).partition("://")[2]


def bad_reply(url: str, fault: str) -> NetworkError:
    remedy = Message(
        "Try again. If it goes on, check the address, and whether a proxy or a sign-in page is in the way."
    )
    return NetworkError("bad-reply", Message("{host} {fault}.", host=host(url), fault=fault), remedy)


def forbidden(reply: "Reply") -> PlannerError:
    message = Message(
        "{host}, or something on the way to it, refuses the request (HTTP {status}).",
        host=host(reply.url),
        status=reply.status,
    )
    remedy = Message("A proxy or firewall may block it: check yours, or use a mirror. A private model needs a token.")
    return PlannerError("forbidden", message, remedy)


def broken_install(fault: ImportError) -> PlannerError:
    message = Message("GGUF Planner cannot load {module}, which it needs.", module=fault.name or type(fault).__name__)
    return PlannerError("broken-install", message, Message("Install GGUF Planner again."), details=str(fault))


class Reply:
    """One response. A thread of its own receives it, so a cancel never waits for a socket or a name server."""

    def __init__(self, url: str, headers: Mapping[str, str], timeout: float, cancel: Cancel) -> None:
        self.url = url
        self.earlier_headers: dict[str, str] = {}
        """From the redirects that led here."""
        self._timeout, self._cancel = timeout, cancel
        self._closed = False
        self._inbox: queue.Queue[Any] = queue.Queue(maxsize=2)
        threading.Thread(target=self._receive, args=(headers,), daemon=True, name="http").start()
        try:
            self.status: int
            self.headers: dict[str, str]
            self.status, self.headers = self._next(time.monotonic() + 2 * timeout)
        except BaseException:
            self.close()
            raise

    def chunks(self, *, limited: bool = False) -> Iterator[bytes]:
        """The body. If `limited`, a server cannot hold the caller by sending it a byte at a time."""
        deadline = time.monotonic() + _WHOLE_BODY_TIMEOUTS * self._timeout
        while chunk := self._next(deadline if limited else float("inf")):
            deadline += len(chunk) / _SLOWEST_BYTES_A_SECOND
            yield chunk

    def body(self, limit: int = 64 * MIB) -> bytes:
        body = bytearray()
        for chunk in self.chunks(limited=True):
            body += chunk
            if len(body) > limit:
                raise bad_reply(self.url, Message("sent far more than was asked for"))
        return bytes(body)

    def close(self) -> None:
        self._closed = True

    def _next(self, deadline: float) -> Any:
        while time.monotonic() < deadline:
            self._cancel.check()
            with suppress(queue.Empty):
                item = self._inbox.get(timeout=_POLL_SECONDS)
                if isinstance(item, Exception):
                    raise _translate(item, self.url) from item
                return item
        raise _translate(TimeoutError(), self.url)

    def _hand_over(self, item: object) -> None:
        RIGHT_OF_WAY.give()
        while not self._closed:
            with suppress(queue.Full):
                return self._inbox.put(item, timeout=_POLL_SECONDS)
        return None

    def _receive(self, headers: Mapping[str, str]) -> None:
        batch: list[bytes] = []
        end: bytes | Exception = b""
        try:
            RIGHT_OF_WAY.give()
            with _shared_client().stream("GET", self.url, headers=headers, timeout=self._timeout) as response:
                self._hand_over((response.status_code, dict(response.headers)))
                size, due = 0, time.monotonic() + _POLL_SECONDS
                for chunk in response.iter_bytes():
                    batch.append(chunk)
                    size += len(chunk)
                    if size >= _BATCH_BYTES or time.monotonic() > due:
                        self._hand_over(b"".join(batch))
                        batch, size, due = [], 0, time.monotonic() + _POLL_SECONDS
                        if self._closed:
                            return
        except Exception as error:
            end = error
        if batch:
            self._hand_over(b"".join(batch))
        self._hand_over(end)


@frozen
class Client:
    home: str | None = None
    """The only origin that gets the `login` headers."""
    login: Mapping[str, str] = field(default_factory=dict, repr=False)
    timeout: float = 15
    """Seconds of silence after which a request fails."""
    longest_wait: float = 60
    """Seconds that a rate limit may hold a request before it fails instead."""

    @contextmanager
    def get(self, url: str, headers: Mapping[str, str], cancel: Cancel) -> Iterator[Reply]:
        """The reply after redirects, whatever its status. Waits out a 429, and retries a reset or a busy server."""
        reply = self._retrying(url, headers, cancel)
        try:
            yield reply
        finally:
            reply.close()

    def _retrying(self, url: str, headers: Mapping[str, str], cancel: Cancel) -> Reply:
        waited = 0.0
        for attempt, pause in enumerate((*_RETRY_PAUSES, None)):
            may_retry = attempt < len(_RETRY_PAUSES) - 1
            try:
                reply = self._following(url, headers, cancel)
            except NetworkError as error:
                if error.code != "connection-lost" or not may_retry:
                    raise
            else:
                if reply.status != 429 and not (reply.status in _BUSY and may_retry):
                    return reply
                reply.close()
                if reply.status == 429:
                    told = _told_wait(reply.headers)
                    if pause is None or waited + (told or 0) > self.longest_wait:
                        raise _rate_limited(reply.url, told)
                    pause = max(told or 0, pause)
                    _log.info("%s is rate-limiting us: waiting %.0f s", host(reply.url), pause)
            waited += pause or 0
            cancel.sleep(pause or 0)
        raise AssertionError("the last attempt returns or raises")

    def _following(self, url: str, headers: Mapping[str, str], cancel: Cancel) -> Reply:
        earlier: dict[str, str] = {}
        for _ in range(_MAX_REDIRECTS):
            login = self.login if self.home and origin(url) == origin(self.home) else {}
            reply = Reply(url, {**headers, **login}, self.timeout, cancel)
            if reply.status not in _REDIRECTS or "location" not in reply.headers:
                reply.earlier_headers = earlier
                return reply
            earlier |= reply.headers
            try:
                reply.body(MIB)  # read to its end, so that the connection can be used again
                url = urljoin(url, reply.headers["location"])
            except ValueError:
                raise bad_reply(url, Message("redirected to something that is not an address")) from None
            finally:
                reply.close()
        raise bad_reply(url, Message("redirects in a circle"))


def _told_wait(headers: Mapping[str, str]) -> float | None:
    """Seconds from `Retry-After` (a number or a date), or from the `t=` of Hugging Face's `RateLimit`."""
    from email.utils import parsedate_to_datetime

    after = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", after):
        return float(after)
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(after).timestamp() - time.time(), 0)
    reset = re.search(r"\bt=([0-9]{1,9})", headers.get("ratelimit", ""))
    return float(reset[1]) if reset else None


def _rate_limited(url: str, wait: float | None) -> NetworkError:
    when = Message("in {wait:.0f} seconds", wait=wait) if wait and wait >= 2 else Message("in a few minutes")
    remedy = Message("Try again {when}. A token raises the limit.", when=when)
    message = Message("{host} is rate-limiting this computer: too many requests.", host=host(url))
    return NetworkError("rate-limited", message, remedy)


def _translate(error: Exception, url: str) -> PlannerError:
    if isinstance(error, ImportError):
        return broken_install(error)
    import httpx2

    if isinstance(error, PlannerError):
        return error
    name, kind = host(url), type(error).__name__
    # A protocol error may quote a header, and so a token.
    details = kind if isinstance(error, httpx2.LocalProtocolError | UnicodeError) else f"{kind}: {error}"
    if isinstance(error, httpx2.InvalidURL | httpx2.UnsupportedProtocol | httpx2.LocalProtocolError | ValueError):
        message = Message("{host!r} cannot be asked.", host=name)
        return PlannerError("bad-address", message, Message("Check the address."), details=details)
    if isinstance(error, httpx2.TimeoutException | TimeoutError):
        message = Message("{host} did not answer in time.", host=name)
        sentences = "timeout", message, Message("Try again, or use a mirror or another hub.")
    elif isinstance(error, httpx2.ConnectError) and _is_distrust(error):
        remedy = Message(
            "If your network re-signs traffic, add its authority to the system's store or to SSL_CERT_FILE."
        )
        sentences = "certificate", Message("The certificate of {host} is not trusted.", host=name), remedy
    elif isinstance(error, httpx2.ProxyError):
        message = Message("The proxy refused to connect to {host}.", host=name)
        sentences = "proxy", message, Message("Check https_proxy and its password.")
    elif isinstance(error, httpx2.ConnectError):
        remedy = Message("Check your connection and proxy settings, or use a mirror.")
        message = Message("Could not reach {host}: it is down, or this computer is offline.", host=name)
        sentences = "offline", message, remedy
    else:
        sentences = "connection-lost", Message("The connection to {host} broke off.", host=name), Message("Try again.")
    return NetworkError(*sentences, details=details)


def _is_distrust(error: BaseException | None) -> bool:
    """By its type: Windows and macOS word it themselves, in the user's language."""
    import ssl

    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


_client_lock = threading.Lock()


def _shared_client() -> "httpx2.Client":
    """One pool of connections for the process, made anew if the variables that shape it change."""
    proxies = tuple(sorted(item for item in os.environ.items() if item[0].lower().endswith("_proxy")))
    bundles = tuple(path for name in _BUNDLE_VARIABLES if (path := os.environ.get(name)))
    with _client_lock:
        return _client(proxies, bundles)


@lru_cache(maxsize=1)
def _client(proxies: tuple[tuple[str, str], ...], bundles: tuple[str, ...]) -> "httpx2.Client":
    import ssl
    from http.cookiejar import CookieJar, DefaultCookiePolicy

    import httpx2
    import truststore

    logging.getLogger("httpx2").setLevel(logging.WARNING)  # it logs whole addresses, signatures included
    trust = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for bundle in bundles:
        try:
            trust.load_verify_locations(*((None, bundle) if os.path.isdir(bundle) else (bundle,)))  # noqa: PTH112
        except OSError as error:
            _log.warning("The certificate bundle %s is ignored: %s", bundle, error)
    try:
        return httpx2.Client(
            verify=trust,
            headers={"User-Agent": f"gguf-planner/{VERSION}"},
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=32, keepalive_expiry=60),
        )
    except (ValueError, httpx2.InvalidURL):
        names = ", ".join(name for name, _ in proxies) or Message("the system's settings")
        message = Message("The proxy in {names} cannot be used.", names=names)
        raise NetworkError("proxy", message, Message("Give it as http://host:port or socks5://host:port.")) from None
