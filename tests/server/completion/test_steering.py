from repofill.completion.steering import Steerer
from tests.support.projects import open_project


def test_what_the_file_uses_from_an_outside_base_is_as_good_as_a_member(tmp_path):
    project = """
        import outside

        class Check(outside.Case):
            def helper(self):
                self.assertEqual(1, 1)
                x = self.‸
    """
    document, cursor = open_project(tmp_path, project)
    steering = Steerer(document.project.index, cursor).at_cursor()
    assert {"helper", "assertEqual"} <= steering.endings
    assert not steering.strict


def steerer_in(root, project):
    document, cursor = open_project(root, project)
    return Steerer(document.project.index, cursor)


def test_special_members_are_a_last_resort(tmp_path):
    steering = steerer_in(
        tmp_path, "class Crate:\n    def load(self): ...\nx = Crate().‸"
    ).at_cursor()
    assert steering.strict
    assert steering.endings - steering.last_resorts == {"load"}


def test_a_keyword_is_steered_to_and_an_invented_one_is_written_again(tmp_path):
    top = "def find(*, shelf, potter): ...\nx = "
    assert steerer_in(tmp_path, top + "find(sh‸)").at_cursor().endings == {"elf"}
    assert steerer_in(tmp_path, top + "‸").review("find(shelf=1, potter=2") is None
    correction = steerer_in(tmp_path, top + "‸").review("find(shelf=1, maker=2")
    assert (correction.offset, correction.steering.endings) == (14, {"potter"})
