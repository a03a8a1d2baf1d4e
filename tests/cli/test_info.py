import json

from danet.cli import build_cli, run


def info(*arguments):
    return run(build_cli("info"), ["info", *map(str, arguments)])


def test_json_counts_finite_points_in_the_files_own_coordinates(tmp_path, capsys):
    rows = "665187.522 5648349.895 241.5 9 80 70 2\nnan 0 0 9 80 70 2\n665180 5648350 240 1 2 3 8\n"
    (tmp_path / "a.txt").write_text(rows)
    assert info(tmp_path / "a.txt", "--json", "--class-list", "s3dis") == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["points"], facts["has_color"]) == (2, True)
    assert facts["bounds"] == [[665180, 5648349.895, 240], [665187.522, 5648350, 241.5]]
    assert facts["labels"] == {"wall": 1, "chair": 1}


def test_a_files_own_words_are_shown_as_text(tmp_path, capsys):
    (tmp_path / "[red]a.csv").write_text("x,y,z,heat\x1bc\n1,2,3,4\n")
    assert info(tmp_path / "[red]a.csv") == 0
    shown = capsys.readouterr().out
    assert "[red]a" in shown
    assert r"heat\x1bc" in shown


def test_a_bad_file_gives_one_line(tmp_path, capsys):
    assert info(tmp_path / "a.ply") == 1
    assert capsys.readouterr() == (
        "",
        f"danet: {tmp_path}/a.ply: there is no such file or folder\n",
    )
