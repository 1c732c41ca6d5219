//! One self-contained HTML page, in which all that is given stays text.

use html_escape::encode_text;

use crate::{Figure, Table};

const STYLE: &str = "
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 46rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { font-size: 1.6rem } h2 { font-size: 1.15rem; margin-top: 2.2rem }
div { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .8rem; border-bottom: 1px solid #d8dee6; text-align: right }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
pre { background: #f3f5f8; padding: .8rem; overflow-x: auto }";

/// An HTML page that needs no other file.
///
/// ```
/// let mut page = roughfit_report::Page::new("Results");
/// page.section("Scores", "x < 1");
/// assert!(page.finish().contains("<p>x &lt; 1</p>"));
/// ```
#[derive(Clone, Debug)]
pub struct Page(String);

impl Page {
    /// Starts a page.
    pub fn new(title: &str) -> Self {
        let title = encode_text(title);
        Self(format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>\n"
        ))
    }

    /// Adds a heading.
    pub fn heading(&mut self, text: &str) {
        self.element("h2", text);
    }

    /// Adds text with its lines and spaces as they are.
    pub fn listing(&mut self, text: &str) {
        self.element("pre", text);
    }

    fn element(&mut self, tag: &str, text: &str) {
        self.0 += &format!("<{tag}>{}</{tag}>\n", encode_text(text));
    }

    /// Adds a heading and a paragraph.
    pub fn section(&mut self, heading: &str, text: &str) {
        self.heading(heading);
        self.element("p", text);
    }

    /// Adds a table.
    pub fn table(&mut self, table: &Table) {
        self.0 += "<div><table>\n";
        for (row, tag) in
            [(&table.header, "th")].into_iter().chain(table.rows.iter().map(|row| (row, "td")))
        {
            self.0 += "<tr>";
            row.iter().for_each(|cell| self.element(tag, cell));
        }
        self.0 += "</table></div>\n";
    }

    /// Adds a figure, as SVG.
    pub fn figure(&mut self, figure: &Figure) {
        self.0 += &format!("<div>{}</div>\n", figure.svg());
    }

    /// The whole page.
    pub fn finish(self) -> String {
        self.0 + "</html>\n"
    }
}
