"""skore's figures and plots as one HTML file."""

import base64
import io

import matplotlib
import pandas as pd

matplotlib.use("agg")


def picture(display):
    png = io.BytesIO()
    display.plot().savefig(png, format="png")
    return f'<img src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}">'


def table(report):
    return pd.DataFrame(report.metrics.summarize().frame()).to_html()
