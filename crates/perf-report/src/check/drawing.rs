//! The graph as SVG, with the open path and a separator marked.

use std::f64::consts::FRAC_PI_2;

use perf_audit::check::{Picture, PictureEdge, PictureNode, Role};
use plotters::style::text_anchor::HPos;

use super::layout::{NODE_HEIGHT, arrange};
use crate::Tone;
use crate::chart::canvas::{self, Canvas, Point, fitted, text_width};
use crate::chart::{Chart, Colour, sealed};

const WIDEST_NAME: f64 = 220.0;
const CORNER: f64 = 8.0;

impl sealed::Sealed for Picture {}

impl Chart for Picture {
    fn to_svg(&self) -> String {
        let names: Vec<String> = self
            .nodes
            .iter()
            .map(|node| fitted(&node.name, WIDEST_NAME))
            .collect();
        let width = |(node, name): (&PictureNode, &String)| {
            text_width(name).max(text_width(role(node))).max(26.0) + 22.0
        };
        let widths: Vec<f64> = self.nodes.iter().zip(&names).map(width).collect();
        let ends: Vec<(usize, usize)> =
            self.edges.iter().map(|edge| (edge.from, edge.to)).collect();
        let layout = arrange(&widths, &ends, canvas::WIDTH);

        canvas::svg_sized(layout.size.0, layout.size.1, |canvas| {
            // The open path goes on top of the other edges.
            for open in [false, true] {
                let edges = self.edges.iter().zip(&layout.routes);
                for (edge, route) in edges.filter(|(edge, _)| edge.open == open) {
                    draw_edge(canvas, edge, route);
                }
            }
            for (at, node) in self.nodes.iter().enumerate() {
                draw_node(canvas, node, &names[at], layout.centres[at], widths[at]);
            }
        })
    }
}

fn role(node: &PictureNode) -> &'static str {
    match node.role {
        Role::Forecast => "forecast",
        Role::Outcome => "outcome",
        Role::Given => "given",
        Role::Other if node.separates => "to add",
        Role::Other => "",
    }
}

fn draw_node(canvas: &Canvas, node: &PictureNode, name: &str, (x, y): Point, width: f64) {
    let (colour, tint, stroke) = match node.role {
        _ if node.separates => (Tone::Pass.into(), 0.16, 2.0),
        Role::Forecast | Role::Outcome => (Colour::series(0), 0.12, 2.0),
        Role::Given => (Colour::INK, 0.08, 2.0),
        Role::Other => (Colour::GREY, 0.0, 1.0),
    };
    let outline = rounded_box((x, y), width);
    canvas.polygon(&outline, Colour::WHITE, 1.0);
    canvas.polygon(&outline, colour, tint);
    if node.hidden {
        canvas.dashes(&outline, colour, stroke);
    } else {
        canvas.line(&outline, colour, stroke);
    }
    match role(node) {
        "" => canvas.text(name, (x, y), HPos::Center, Colour::INK),
        role => {
            canvas.text(name, (x, y - 7.0), HPos::Center, Colour::INK);
            canvas.text(role, (x, y + 8.0), HPos::Center, Colour::SOFT);
        }
    }
}

/// A closed outline.
fn rounded_box((x, y): Point, width: f64) -> Vec<Point> {
    let (across, down) = (width / 2.0 - CORNER, NODE_HEIGHT / 2.0 - CORNER);
    let mut outline = Vec::new();
    for (quarter, (right, low)) in (0..).zip([(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)]) {
        for step in 0..=4 {
            let (sin, cos) = (FRAC_PI_2 * (f64::from(quarter) + f64::from(step) / 4.0)).sin_cos();
            outline.push((
                x + right * across + CORNER * cos,
                y + low * down + CORNER * sin,
            ));
        }
    }
    outline.push(outline[0]);
    outline
}

fn draw_edge(canvas: &Canvas, edge: &PictureEdge, route: &[Point]) {
    let (colour, stroke, head) = if edge.open {
        (Tone::Fail.into(), 2.8, 11.0)
    } else {
        (Colour::GREY, 1.2, 8.0)
    };
    let mut points = route.to_vec();
    // Each pass heads the end of the line, and then turns the line round.
    for headed in [true, edge.bidirected] {
        if let ([.., before, tip], true) = (&mut points[..], headed) {
            *tip = arrowhead(canvas, *before, *tip, head, colour);
        }
        points.reverse();
    }
    let curve = (0..3).fold(points, |points, _| corners_cut(&points));
    if edge.bidirected {
        canvas.dashes(&curve, colour, stroke);
    } else {
        canvas.line(&curve, colour, stroke);
    }
}

/// Draws a head at `tip`, and returns the middle of its base, where the line should stop.
fn arrowhead(canvas: &Canvas, from: Point, tip: Point, length: f64, colour: Colour) -> Point {
    // A head that lay along the node's edge would be half hidden, so none is flatter than 45°.
    let down = tip.1 - from.1;
    let across = (tip.0 - from.0).clamp(-down.abs(), down.abs());
    let scale = length / across.hypot(down);
    let (dx, dy) = (across * scale, down * scale);
    let base = (tip.0 - dx, tip.1 - dy);
    let wing = |side: f64| (base.0 + side * dy, base.1 - side * dx);
    canvas.polygon(&[tip, wing(0.45), wing(-0.45)], colour, 1.0);
    base
}

/// One round of Chaikin's smoothing, which keeps both ends.
fn corners_cut(points: &[Point]) -> Vec<Point> {
    let near =
        |one: Point, other: Point| (0.75 * one.0 + 0.25 * other.0, 0.75 * one.1 + 0.25 * other.1);
    let inner = points
        .windows(2)
        .flat_map(|pair| [near(pair[0], pair[1]), near(pair[1], pair[0])]);
    (points
        .first()
        .copied()
        .into_iter()
        .chain(inner)
        .chain(points.last().copied()))
    .collect()
}
