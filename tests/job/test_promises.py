"""What a second run promises, one chore or mishap at a time."""

import gzip
import os
import shutil

import pytest

from pagebeam.job.faults import JobError
from pagebeam.job.planning.plan import Poll
from tests.job.in_process import READ_ERROR, TOO_SLOW, parsed_records, run
from tests.job.jobs import mail, markers, mbox, page, record, rows, tables, titles, warc, write
from tests.storage.conftest import server  # noqa: F401


def ids(out):
    return {row["title"]: row["page_id"] for row in rows(out)}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("pack", [warc, lambda names: warc(names, bytes), mbox], ids=["gzip", "plain", "mbox"])
def test_of_a_file_that_has_grown_and_moved_only_the_new_records_are_parsed(tmp_path, out, pack):
    file = write(tmp_path / "in" / "x.open", pack(range(5)))
    run(file.parent, out)
    write(file, pack(range(7))).rename(file.with_name("x"))
    with parsed_records() as parsed:
        assert run(file.parent, out)["pages"] == 7
    assert (len(parsed), {row["source"] for row in rows(out)}) == (2, {str(file.with_name("x"))})


def test_a_compressed_archive_takes_over_its_rows(tmp_path, out):
    file = write(tmp_path / "in" / "inbox.mbox", mbox(range(5)))
    run(file.parent, out)
    before = ids(out)
    packed = write(file.with_suffix(".mbox.gz"), gzip.compress(file.read_bytes()))
    file.unlink()
    assert run(file.parent, out)["gone_files"]["count"] == 0
    assert (ids(out), len(rows(out)), {row["source"] for row in rows(out)}) == (before, 5, {str(packed)})


def test_a_copied_project_parses_nothing_again(tmp_path):
    write(tmp_path / "old" / "in" / "a.warc.gz", warc(range(5)))
    run(tmp_path / "old" / "in", tmp_path / "old" / "out")
    new = shutil.copytree(tmp_path / "old", tmp_path / "new")
    with parsed_records() as parsed:
        assert run(new / "in", new / "out")["pages"] == 5
    assert (parsed, ids(new / "out")) == ([], ids(tmp_path / "old" / "out"))


def test_an_edit_in_the_middle_of_a_large_mailbox_that_also_grew_is_seen(tmp_path, out):
    padding = b"filler\n" * 30_000
    file = write(tmp_path / "box", mbox("a") + padding + mbox("b") + mbox("c") + padding)
    run(file, out)
    write(file, file.read_bytes().replace(mbox("b"), mbox("x")) + mbox("d"))
    run(file, out)
    assert titles(out) == [f"Mail {name}" for name in "abcdx"]


def test_messages_that_share_an_id_keep_their_own_rows(tmp_path, out):
    def box(names):
        return b"".join(mbox(name).replace(f"<{name}@".encode(), b"<same@") for name in names)

    run(file := write(tmp_path / "box", box("abc")), out)
    before = ids(out)
    for _ in range(2):
        run(write(file, box("bc")), out)
    assert (ids(out), [row["title"] for row in rows(out) if row["offset"] is None]) == (before, ["Mail a"])


def test_tables_whose_ids_are_row_numbers_do_not_take_each_other_s_rows(tmp_path, out):
    for name in "ab":
        run(
            write(tmp_path / f"{name}.jsonl", b'{"n": "1", "html": "<p>Shard %s"}\n' % name.encode()),
            out,
            id_column="n",
        )
    assert sorted(row["content"] for row in rows(out)) == ["Shard a", "Shard b"]


def test_an_archive_that_gave_rows_away_gets_its_own_when_both_are_inputs(tmp_path, out):
    one, other = write(tmp_path / "one", mbox("ab")), write(tmp_path / "other", mbox("bc"))
    assert [run(inputs, out)["pages"] for inputs in (one, other, [one, other])] == [2, 3, 4]
    assert len({row["page_id"] for row in rows(out)}) == 4


@pytest.mark.parametrize("listed", [False, True])
def test_a_renewed_token_doubles_no_row(tmp_path, out, server, listed):  # noqa: F811
    server.files["/a.warc.gz"] = warc(range(5))
    seen = []
    for token in ("aaa", "bbb"):
        url = f"{server.url}/a.warc.gz?token={token}"
        with parsed_records() as parsed:
            summary = run(f"@{write(tmp_path / 'list', url.encode())}" if listed else url, out)
        assert len(parsed) == 5 * (token == "aaa")
        seen.append(ids(out))
    assert (seen[0], len(rows(out)), summary["gone_files"]["count"]) == (seen[1], 5, 0)


def test_a_url_that_is_listed_with_two_new_tokens_is_two_archives(tmp_path, out, server):  # noqa: F811
    server.files["/a.warc.gz"] = warc(range(5))
    for tokens in ("a", "bc"):
        urls = "\n".join(f"{server.url}/a.warc.gz?token={token}" for token in tokens)
        summary = run(f"@{write(tmp_path / 'list', urls.encode())}", out)
    assert (summary["finished"], summary["files"], len({row["page_id"] for row in rows(out)})) == (True, 2, 10)


def test_many_lone_messages_that_become_one_mailbox_keep_their_ids(tmp_path, out):
    for number in range(300):
        write(tmp_path / "in" / f"{number}.eml", mail(number))
    run(tmp_path / "in", out, chrome="none")
    before = ids(out)
    run(write(tmp_path / "all.mbox", mbox(range(300))), out, chrome="none")
    assert (ids(out), len(rows(out))) == (before, 300)


@pytest.mark.parametrize("name", ["/a.warc.gz", "/get"])
def test_a_sign_in_page_in_place_of_an_archive_is_a_failed_input(out, server, name):  # noqa: F811
    server.files[name] = warc(range(5))
    run(server.url + name, out)
    before = tables(out)
    server.files[name] = page("sign in")
    summary = run(server.url + name, out, prune=True)
    assert (summary["failed_files"]["count"], summary["finished"], tables(out)["pages"]) == (1, False, before["pages"])
    server.files[name] = warc(range(5))
    assert run(server.url + name, out)["finished"] and tables(out) == before


@pytest.mark.parametrize("second", ["abcdef", "xabcdef"])
def test_a_download_that_broke_off_goes_on_without_the_records_that_were_done(tmp_path, out, server, second):  # noqa: F811
    server.files["/a.warc"] = warc("abcdef", bytes)
    inputs = f"@{write(tmp_path / 'list', f'{server.url}/a.warc'.encode())}"
    summary = run(inputs, out, attempts=lambda _: [{(0, 4): READ_ERROR}])
    before = ids(out)
    assert (summary["pages"], summary["finished"]) == (4, False)
    server.files["/a.warc"] = warc(second, bytes)
    with parsed_records() as parsed:
        summary = run(inputs, out)
    assert (len(parsed), summary["errors"], summary["finished"]) == (2 if second == "abcdef" else 7, {}, True)
    assert before.items() <= ids(out).items() and len(set(ids(out).values())) == len(rows(out)) == len(second)


def test_a_record_that_failed_in_passing_is_tried_in_three_runs_and_then_under_higher_limits(tmp_path, out):
    file, tried = write(tmp_path / "a.warc", warc("abc", bytes)), []
    for _ in range(5):
        summary = run(file, out, attempts=lambda unit: tried.append(unit) or [{(0, 1): TOO_SLOW}])
        assert (summary["records"], len(rows(out, "errors")), len(rows(out, "fetches"))) == (3, 1, 3)
    assert len(tried) == 3
    with parsed_records() as parsed:
        run(file, out, memory_mb=4096)
    run(file, tmp_path / "fresh")
    assert ([item.url for item in parsed], tables(out)) == (["https://example.org/b"], tables(tmp_path / "fresh"))


def test_a_record_with_a_page_gets_no_error_from_a_later_reading_that_is_gone(tmp_path, out):
    run(file := write(tmp_path / "a.warc", warc("ab", bytes)), out)
    run(write(file, warc("ba", bytes)), out, attempts=lambda _: [{(0, 1): TOO_SLOW}])
    summary = run(write(file, warc("c", bytes)), out)
    assert (summary["pages"], summary["errors"], len(rows(out, "fetches"))) == (3, {}, 3)


@pytest.mark.parametrize("trouble", [READ_ERROR, TOO_SLOW])
@pytest.mark.parametrize("order", [1, -1])
def test_a_unit_that_runs_twice_leaves_the_rows_of_the_good_attempt(tmp_path, out, trouble, order):
    file = write(tmp_path / "a.warc.gz", warc(range(6)))
    wanted = run(file, tmp_path / "fresh")
    for _ in range(2):
        summary = run(file, out, attempts=lambda _: [{(0, 3): trouble}, {}][::order])
        assert (summary["records"], summary["finished"], tables(out)) == (
            wanted["records"],
            True,
            tables(tmp_path / "fresh"),
        )


def test_a_file_that_is_rotated_while_its_ranges_are_read_is_not_mixed_with_its_successor(tmp_path, out):
    file, units = write(tmp_path / "in" / "a", warc(range(20))), []

    def rotate_at_the_third(unit):
        units.append(unit)
        if len(units) == 3:
            file.rename(file.with_name("b"))
            write(file, warc(range(20, 45)))
        return [{}]

    assert not run(file.parent, out, attempts=rotate_at_the_third, unit_mb=0.001)["finished"]
    assert run(file.parent, out)["finished"]
    assert titles(out) == sorted(f"Tide {number}" for number in range(45))


def test_a_half_read_file_that_is_gone_is_named_until_it_is_pruned(tmp_path, out):
    file, other = write(tmp_path / "a", warc(range(20))), write(tmp_path / "b.eml", mail("b"))
    run(file, out, unit_mb=0.001)
    markers(out)[0].unlink()
    summary = run(other, out)
    assert (summary["finished"], summary["half_read_files"]["names"]) == (False, [str(file)])
    summary = run(other, out, prune=True)
    assert (summary["finished"], titles(out)) == (True, ["Mail b"])


def test_a_part_that_was_put_back_counts_again(tmp_path, out):
    file, other = write(tmp_path / "a", warc("ab")), write(tmp_path / "c.html", page("c"))
    run(file, out)
    [part] = (out / "links").iterdir()
    kept = part.rename(tmp_path / "kept")
    assert not run(other, out)["finished"]
    kept.rename(part)
    assert run(other, out)["finished"]


def test_a_part_that_another_program_changed_is_not_edited_blindly(tmp_path, out):
    file = write(tmp_path / "in" / "a", warc("ab"))
    run(file, out)
    run(write(tmp_path / "c", warc("c")), tmp_path / "other")
    os.replace(*(next((folder / "pages").iterdir()) for folder in (tmp_path / "other", out)))
    with pytest.raises(JobError, match="changed by another program"):
        run(file.rename(file.with_name("b")), out)


def test_polls_leave_few_parts(tmp_path, out):
    file = tmp_path / "in" / "a.warc.gz"
    for count in range(1, 41):
        run(write(file, warc(range(count))).parent, out, Poll([str(file)], False), chrome="none")
    assert len(list((out / "pages").iterdir())) < 8
    run(file, tmp_path / "fresh", chrome="none")
    assert tables(out) == tables(tmp_path / "fresh")


def test_fetches_has_the_records_that_gave_no_page_and_obeys_the_url_filters(tmp_path, out):
    moved = record("moved", status="301 Moved\r\nLocation: /new")
    run(
        write(tmp_path / "a.warc", record("a") + moved + record("ad", host="ads.example")),
        out,
        skip_hosts="ads.example",
    )
    assert [(row["host"], row["status"], row["location"], row["page_id"]) for row in rows(out, "fetches")] == [
        ("example.org", 200, None, ids(out)["Tide a"]),
        ("example.org", 301, "https://example.org/new", None),
    ]


def test_a_later_run_joins_the_threads_of_earlier_messages(tmp_path, out):
    for name, parent in ("cb", "ba"):
        run(write(tmp_path / f"{name}.eml", b"In-Reply-To: <%s@example.org>\n" % parent.encode() + mail(name)), out)
    assert [row["thread_id"] for row in rows(out, "messages")] == ["a@example.org"] * 2


def test_an_empty_folder_in_a_list_stops_pruning(tmp_path, out):
    kept, unmounted = (write(tmp_path / name / "a.warc.gz", warc(name)) for name in "ab")
    listing = write(tmp_path / "list", f"{kept.parent}\n{unmounted.parent}\n".encode())
    run(f"@{listing}", out)
    unmounted.unlink()
    assert run(f"@{listing}", out, prune=True)["not_pruned"] == f"{unmounted.parent} matched nothing"
    assert titles(out) == ["Tide a", "Tide b"]


@pytest.mark.parametrize("poll", [None, Poll((), True)], ids=["run", "watch"])
def test_an_archive_of_any_size_that_is_renamed_and_edited_leaves_no_record_twice(tmp_path, out, monkeypatch, poll):
    monkeypatch.setattr("pagebeam.job.results._SAMPLE_SIZE", 0)  # as when the edit spares none of the sampled records
    monkeypatch.setattr("pagebeam.job.output.takeover._MOST_OLDER_ROWS_IN_POLL", 0)
    file = write(tmp_path / "in" / "old", warc("abc"))
    run(file.parent, out)
    before = ids(out)
    write(file, warc("xb")).rename(file.with_name("new"))
    run(file.parent, out, poll)
    assert titles(out) == [f"Tide {name}" for name in "abcx"]
    write(file.with_name("later"), warc("yc"))
    run(file.parent, out)
    assert (len(rows(out)), before.items() <= ids(out).items()) == (5, True)
