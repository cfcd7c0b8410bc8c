"""Reads the Ingest view of a forwarder that has lost its broker."""
import sys

from chromium import Tab
from state import WIDTHS, resize
from walk import expect_to_fit, within


def main(link: str) -> None:
    tab = Tab()
    try:
        tab.call("Page.navigate", url=link)
        tab.find("td a", "app")
        tab.click("nav a", "Ingest")
        for width in WIDTHS:
            resize(tab, width)
            tab.find(within("Fleet", "dl"), "Brokernot connected")
            tab.find(within("Fleet", "dl"), "Waiting to be sent1")
            tab.find(within("Problems", "p"), "broker")
            expect_to_fit(tab)
    finally:
        tab.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
