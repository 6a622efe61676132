"""How many clusters there are, how distinct they are, and what sets each apart."""

from modelreview.core.wording import counted, figure_text, share_text, value_text
from modelreview.report.charts.plot import Plot, Scale, rows_of, span
from modelreview.report.charts.theme import BEST, GREY, MARKER, Pen, cluster_pens, tint
from modelreview.report.content.blocks import Blocks, Cell, Chart, Column, Key, Table, Text
from modelreview.report.content.cells import count_cell, numeric, share_cell, value_cell
from modelreview.report.content.context import Context
from modelreview.report.content.page_one.opening import separation
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import shorten
from modelreview.result.clusters import Cluster, Clustering, Trait

TITLE = "Clustering"
_CLUSTERS_DRAWN = 12
_MOST_MARKS = 700


def blocks(context: Context) -> Blocks:
    if not (found := context.model.clustering):
        return
    largest = sorted(found.clusters, key=lambda cluster: -cluster.rows)[:_CLUSTERS_DRAWN]
    drawn = [cluster for cluster in found.clusters if cluster in largest]
    pens = dict(zip((cluster.name for cluster in drawn), cluster_pens(context.accent), strict=False))
    pens["noise"] = Pen(GREY, shape="cross")
    count = sum(cluster.name != "noise" for cluster in found.clusters)
    yield Text(_summary(context, found, count))
    yield _profiles(context, found, pens)
    for metric, title, caption in (
        (
            "inertia",
            "Elbow: inertia against k",
            "More clusters always fit tighter. Look for where the gain levels off.",
        ),
        ("silhouette", "Silhouette against k", "The highest point is the number of clusters that stand most apart."),
    ):
        points = [(float(p.clusters), value) for p in context.model.elbow if (value := getattr(p, metric)) is not None]
        if len(points) > 1:
            yield Chart(
                title, caption, f"{title}.", _against_k(context, metric, points, count), [Key("Chosen", BEST, "point")]
            )
    if with_widths := [cluster for cluster in drawn if cluster.silhouette_quantiles]:
        yield _silhouettes(context, with_widths, pens)
    if placed := [cluster for cluster in drawn if cluster.projection]:
        yield _projection(context, found, placed, pens)


def _name(cluster: Cluster) -> str:
    return "Noise" if cluster.name == "noise" else f"Cluster {cluster.name}"


def _summary(context: Context, found: Clustering, count: int) -> str:
    silhouette, sampled = context.figure("silhouette"), found.silhouette_rows < context.row_count
    apart = f"With a silhouette of {figure_text(silhouette, context.result.metrics['silhouette'])}"
    return sentences(
        f"The {context.name} model finds {counted(count, 'cluster')}.",
        f"{apart}, they are {separation(silhouette)}." if silhouette.value is not None else None,
        f"It leaves {share_text(found.noise_share)} of the {context.noun} as noise, which scores a silhouette of 0."
        if found.noise_share
        else None,
        f"The silhouette is computed on a seeded sample of {context.many(found.silhouette_rows)}." if sampled else None,
        f"The charts show the {_CLUSTERS_DRAWN} largest clusters." if len(found.clusters) > _CLUSTERS_DRAWN else None,
    )


def _trait(trait: Trait) -> str:
    column = shorten(trait.column, 32)
    if trait.category is None:
        side = "high" if trait.contrast > 0 else "low"
        return f"{side} {column} ({value_text(trait.value)} against {value_text(trait.overall)})"
    return f"{column} is {shorten(trait.category, 24)} ({share_text(trait.value)} against {share_text(trait.overall)})"


def _profiles(context: Context, found: Clustering, pens: dict[str, Pen]) -> Table:
    rows = []
    for cluster in sorted(found.clusters, key=lambda cluster: -cluster.rows):
        traits = "; ".join(_trait(trait) for trait in cluster.traits[:3] if abs(trait.contrast) >= 0.2)
        absent = "Close to the average on every input" if cluster.traits else "Too small to describe"
        rows.append(
            [
                Cell(_name(cluster), pen=pens.get(cluster.name)),
                count_cell(cluster.rows),
                share_cell(cluster.rows / context.row_count),
                value_cell(cluster.silhouette, context.result.metrics["silhouette"], 2),
                Cell(traits or absent),
            ]
        )
    columns = [Column("Cluster", 14), *numeric("Rows", "Share", width=9), *numeric("Silhouette", width=12)]
    caption = f"In brackets: the cluster's mean or share, against that of all the {context.noun}."
    return Table("Sizes and profiles", [*columns, Column("What sets it apart")], rows, caption, most=_CLUSTERS_DRAWN)


def _against_k(context: Context, metric: str, points: list[tuple[float, float]], chosen: int) -> Plot:
    info, counts = context.result.metrics[metric], [count for count, _ in points]
    x = Scale("Number of clusters (k)", span(counts), ticks=counts[:: -(-len(counts) // 10)], grid=False)
    plot = Plot(x, Scale(info.label, span([value for _, value in points], 0.1)), height=175)
    plot.line(points, context.pen)
    for count, value in points:
        pen, size = (BEST, 110) if count == chosen else (context.pen, 16)
        plot.point((count, value), pen, size=size, name="Chosen" if count == chosen else context.name)
    return plot


def _silhouettes(context: Context, clusters: list[Cluster], pens: dict[str, Pen]) -> Chart:
    ends = span([0, *(width for cluster in clusters for width in cluster.silhouette_quantiles)], 0.03)
    plot = Plot(Scale("Silhouette", ends), rows_of("Cluster", [cluster.name for cluster in clusters]), height=225)
    for row, cluster in enumerate(clusters):
        widths = cluster.silhouette_quantiles[::-1]
        outline = [(width, row - 0.42 + 0.84 * at / (len(widths) - 1)) for at, width in enumerate(widths)]
        note = f"{_name(cluster)}: mean silhouette {value_text(cluster.silhouette, decimals=2)}"
        plot.area([[(0, row - 0.42), *outline, (0, row + 0.42)]], tint(pens[cluster.name].colour, 0.7), note=note)
    mean, legend = context.figure("silhouette").value, []
    if mean is not None:
        legend = [Key("Mean of all", MARKER)]
        plot.rule(
            (mean, -0.6), (mean, len(clusters) - 0.4), legend[0].pen, f"Mean of all: {value_text(mean, decimals=2)}"
        )
    caption = "Each shape runs from a cluster's best-placed member to its worst. Below 0, another cluster is nearer."
    return Chart("Silhouette of each cluster", caption, "The spread of silhouettes in each cluster.", plot, legend)


def _projection(context: Context, found: Clustering, clusters: list[Cluster], pens: dict[str, Pen]) -> Chart:
    cells = [
        (rows, x, y, cluster.name)
        for cluster in clusters
        if cluster.projection
        for x, y, rows in zip(cluster.projection.x, cluster.projection.y, cluster.projection.rows, strict=True)
    ]
    across, up = span(cell[1] for cell in cells), span(cell[2] for cell in cells)
    plot = Plot(Scale("First principal component", across), Scale("Second principal component", up), height=225)
    most = max(cells)[0]
    for cluster in clusters:
        own = [cell for cell in cells if cell[3] == cluster.name]
        for rows, x, y, _ in own[:: -(-len(cells) // _MOST_MARKS)]:
            plot.point((x, y), pens[cluster.name], size=4 + 18 * (rows / most) ** 0.5, name=_name(cluster))
    kept = found.projection_variance
    caption = "All inputs flattened to two directions" + (
        f", which keep {share_text(kept)} of their variation" if kept else ""
    )
    caption += (
        f". A larger mark holds more {context.noun}. Clusters that overlap here may be apart in other directions."
    )
    legend = [Key(_name(cluster), pens[cluster.name], "point") for cluster in clusters]
    return Chart("The clusters in two dimensions", caption, "The clusters on two principal components.", plot, legend)
