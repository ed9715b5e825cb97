import inspect
import pickle
import re

import pytest

import pykit as pk
from pykit.core.arguments import one_of
from pykit.core.spelling import suggesting

X = [[0, 1], [1, 1], [8, 9], [9, 9]]


@pytest.mark.parametrize(
    ("call", "right"),
    [
        (lambda: pk.standardise(X, center=False), "centre"),
        (lambda: pk.kmeans(X, centers=2), "k"),
        (lambda: pk.kmeans(X, 2, iter_max=10), "max_iter"),
        (lambda: pk.kmeans(X, 2, **{"iter.max": 10}), "max_iter"),
        (lambda: pk.kmeans(X, 2, n_start=10), "nstart"),
        (lambda: pk.kmeans(x=X, k=2), "X"),
        (lambda: pk.dbscan(X, 1, minPts=2), "min_points"),
        (lambda: pk.kmedoids(X, 2, sampsize=3), "sample_size"),
        (lambda: pk.distance(X, method="manhattan"), "metric"),
        (lambda: pk.hclust(X).cut(h=2), "height"),
        (lambda: pk.ks_kde(X, gridsize=9), "shape"),
        (lambda: pk.grade([1, 2], intervalClosure="left"), "closure"),
        (lambda: pk.kde(pk.Points(X), engine="native").plot(pallete="blue"), "palette"),
        (lambda: pk.kde(pk.Points(X), engine="native").explore(titel="a"), "title"),
        (lambda: pk.RandomStream(sed=1), "seed"),
        (lambda: pk.RandomStream(1).sample(3, replce=True), "replace"),
        (lambda: pk.read_table("survey.csv", encodng="utf-8"), "encoding"),
    ],
)
def test_an_argument_gets_its_right_spelling(call, right):
    with pytest.raises(TypeError, match=f"unexpected keyword .* Did you mean '{right}'"):
        call()


@pytest.mark.parametrize(
    ("given", "right"),
    [
        ("CvL", "cvl"),
        ("bw.CvL", "cvl"),
        ("ward_d2", "ward.D2"),
        ("ward", "ward.D2"),
        ("Hpi", "plugin"),
        ("ave", "average"),
        ("avreage", "average"),
    ],
)
def test_a_choice_gets_its_right_spelling(given, right):
    with pytest.raises(pk.InputError, match=re.escape(f"Did you mean '{right}'?")):
        one_of("method", given, ("cvl", "ward.D", "ward.D2", "average", "plugin"))


def test_with_nothing_near_the_arguments_are_listed():
    with pytest.raises(TypeError, match=r"'colour'\. It takes k, height$"):
        pk.hclust(X).cut(colour=2)


def test_a_type_error_from_within_is_left_alone():
    with pytest.raises(TypeError, match="has no len"):
        suggesting(lambda value: len(value))(value=1)


@pytest.mark.r
def test_crosscheck_passes_the_suggestion_on():
    with pytest.raises(TypeError, match="Did you mean 'k'"):
        pk.crosscheck(pk.kmeans, X, centers=2)


def test_public_functions_keep_their_signatures_and_pickle():
    assert list(inspect.signature(pk.kmeans).parameters)[:3] == ["X", "k", "nstart"]
    for value in (pk.kmeans, pk.read_table, pk.Tree, pk.Tree.cut):
        assert pickle.loads(pickle.dumps(value)) is value
    assert pickle.loads(pickle.dumps(pk.hclust(X).cut))(2).tolist() == [0, 0, 1, 1]
