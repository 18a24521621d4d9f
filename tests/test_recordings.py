"""Users' videos, pictures and tables of returns, as they are really saved."""

import resource
import subprocess
import unicodedata

import imageio_ffmpeg
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from intentlab.auditing import recordings
from intentlab.errors import InputError, suggestion
from intentlab.settings.frames import Window
from intentlab.vision.video import count_frames, read_image, read_video, write_video

LEVELS = range(10, 210, 10)
NAMES = ["b.webm", "c.gif", "café.mp4", *(f"ep{n}.mp4" for n in range(6)), "sub/a.MOV"]


def test_a_variable_rate_gives_each_frame_once(tmp_path):
    first, *rest = (Image.new("RGB", (32, 32), (level,) * 3) for level in LEVELS)
    first.save(tmp_path / "held.gif", save_all=True, append_images=rest, duration=[20] * 5 + [200] * 14 + [3000])
    convert = ["-i", tmp_path / "held.gif", "-fps_mode", "passthrough", "-pix_fmt", "yuv420p", tmp_path / "held.mp4"]
    subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), *convert], check=True, capture_output=True)
    for path in tmp_path.iterdir():
        assert [frame.mean() for frame in read_video(path)] == pytest.approx(LEVELS, abs=3)
        assert (count_frames(path, 100), count_frames(path, 7)) == (20, 7)


@pytest.mark.parametrize(("name", "scale", "kind"), [("a.png", 257, np.uint16), ("a.tif", 1 / 255, np.float32)])
def test_deep_grey_reads_as_the_same_picture(name, scale, kind, tmp_path):
    grey = np.arange(256).reshape(16, 16)
    Image.fromarray((grey * scale).astype(kind)).save(tmp_path / name)
    assert (read_image(tmp_path / name) == grey[..., None]).all()


def test_a_video_may_fade_in_from_black_but_not_stay_black(clip, tmp_path):
    picture = np.random.default_rng(0).integers(0, 255, (32, 32, 3), dtype=np.uint8)
    write_video(tmp_path / "fade.mp4", [0 * picture] * 17 + [picture], 10)
    assert clip.frames(read_video(tmp_path / "fade.mp4")).shape == (18, 512)
    write_video(tmp_path / "black.mp4", [0 * picture] * 3, 10)
    with pytest.raises(InputError, match="every frame is blank"):
        clip.frames(read_video(tmp_path / "black.mp4"))


def returns_of(folder, names, others=()):
    for name in [*NAMES, "ep0.json", *others]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    (folder / "returns.csv").write_text("video,return\n" + "".join(f"{n},{at}\n" for at, n in enumerate(names)))
    return recordings.read_returns(folder, folder / "returns.csv")


SPELLINGS = (
    lambda name: name.rpartition(".")[0] if name.lower().endswith(recordings.VIDEO_SUFFIXES) else name,
    lambda name: f"C:/runs/videos/{name}",
    lambda name: f"./{name}",
    lambda name: name.replace("/", "\\"),
    str.upper,
    lambda name: unicodedata.normalize("NFD", name),
)


@given(st.lists(st.sets(st.sampled_from(range(len(SPELLINGS)))), min_size=10, max_size=10))
def test_every_spelling_of_a_name_means_its_video(tmp_path_factory, changes):
    folder, names = tmp_path_factory.getbasetemp() / "videos", list(NAMES)
    for row, own in enumerate(changes):
        for change in sorted(own):
            names[row] = SPELLINGS[change](names[row])
    assert returns_of(folder, names) == {folder / name: at for at, name in enumerate(NAMES)}


@pytest.mark.parametrize(
    ("written", "others", "message"),
    [
        ("b", ["b.mp4"], "could be 'b.mp4' or 'b.webm'"),
        ("B.WEBM", ["B.webm"], "could be 'B.webm' or 'b.webm'"),
        ("x.mp4", ["one/x.mp4", "two/x.mp4"], "could be 'one/x.mp4' or 'two/x.mp4'"),
        ("older/b.webm", [], "is not in"),
        ("EP1", [], "is listed twice"),
    ],
)
def test_a_name_that_could_mislead_gets_a_message(written, others, message, tmp_path):
    with pytest.raises(InputError, match=message):
        returns_of(tmp_path, [written, *NAMES[1:]], others)


def test_only_what_is_near_is_suggested():
    choices = ["Ant-v5", "Hopper-v5", "bow"]
    for typed, meant in (("Hoper-v5", "Hopper-v5"), ("ant", "Ant-v5"), ("bwo", "bow")):
        assert suggestion(typed, choices) == f"the nearest valid choice is {meant!r}"
    assert suggestion("ALE/Pong-v5", choices) == "the choices are Ant-v5, Hopper-v5, bow"
    hundreds = suggestion("Pong", [f"model-{n}" for n in range(400)])
    assert hundreds.startswith("there are 400 choices, such as model-0, model-20,") and len(hundreds) < 300


@pytest.mark.parametrize(("count", "size"), [(4, 1), (4, 3), (20, 5), (40, 2)])
def test_a_sample_of_a_video_has_the_right_frames(tmp_path, count, size):
    write_video(tmp_path / "a.mp4", [np.full((16, 16, 3), 6 * step, np.uint8) for step in range(40)], 10)
    windows = recordings.sample_video(tmp_path / "a.mp4", 40, count, Window(size))
    expected = [list(range(max(end - size + 1, 0), end + 1)) for end in range(20 // count, 40, 40 // count)]
    assert [[round(frame.mean() / 6) for frame in window] for window in windows] == expected


def test_a_video_that_does_not_fit_on_the_disk_is_an_error_and_leaves_no_file(tmp_path):
    noise = list(np.random.default_rng(0).integers(256, size=(10, 63, 65, 3), dtype=np.uint8))
    write_video(tmp_path / "odd.mp4", noise, 10)
    assert [frame.shape for frame in read_video(tmp_path / "odd.mp4")] == [(64, 66, 3)] * 10
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        with pytest.raises(OSError, match="could not write all"):
            write_video(tmp_path / "cut.mp4", noise, 10)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.name for path in tmp_path.iterdir()] == ["odd.mp4"]


def test_videos_that_have_no_row_are_named(tmp_path):
    with pytest.warns(UserWarning, match=r"no row for 1 of the videos, which are left out: extra\.mp4"):
        assert len(returns_of(tmp_path, NAMES, ["extra.mp4"])) == len(NAMES)
