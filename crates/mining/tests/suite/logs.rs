use std::io::Write;

use slackline_mining::{
    calibration::Log,
    logs::{self, DateOrder, LogLayout},
};

const CLEAN: &str = "case_id,activity,resource,start_time,end_time
1,Check,Clerk,2024-02-01 09:00:00,2024-02-01 09:10:30.5
2,Pay,Cashier,2024-02-13 13:00:00,2024-02-13 14:00:00
";

fn read_with(bytes: impl AsRef<[u8]>, layout: &LogLayout) -> Result<Log, String> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    logs::read(file.path(), layout).map_err(|error| error.to_string())
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Log, String> {
    read_with(bytes, &LogLayout::default())
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzipped.write_all(CLEAN.as_bytes()).unwrap();
    let german = "\u{feff}Export, February\r\n\r\nCase ID;ACTIVITY;Resource;Start Time;End Time\r\n\
        1;Check;Clerk;01.02.2024 09:00;01.02.2024 09:10:30,5\r\n;;;;\r\n2; Pay ;Cashier;13.02.2024 13:00;13.02.2024 14:00\r\n";
    let american = CLEAN
        .replace("2024-02-01", "2/1/2024")
        .replace("2024-02-13", "2/13/2024")
        .replace(',', "\t");
    let events = "case,activity,resource,lifecycle,timestamp\n1,Check,Clerk,COMPLETE,2024-02-01T09:10:30.5\n\
        1,check,Clerk,start,2024-02-01T09:00\n2,Pay,Cashier,start,2024-02-13T13:00\n2,Pay,Cashier,complete,2024-02-13T14:00";
    let utf16: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = read(CLEAN).unwrap();
    assert_eq!(clean.case_times(), [630.5, 3600.0]);
    for (number, bytes) in
        [german.into(), american.into(), events.into(), utf16, gzipped.finish().unwrap()]
            .iter()
            .enumerate()
    {
        let log = read(bytes).unwrap();
        assert_eq!(
            (&log.instances, &log.activities),
            (&clean.instances, &clean.activities),
            "variant {number}"
        );
    }
}

#[test]
fn what_is_ambiguous_or_wrong_is_named_and_never_guessed() {
    let doubtful = CLEAN.replace("2024-02-01", "01/02/2024").replace("2024-02-13", "03/02/2024");
    assert!(read(&doubtful).unwrap_err().contains("could have the day or the month first"));
    let first_day = |dates| {
        read_with(&doubtful, &LogLayout { dates: Some(dates), ..LogLayout::default() })
            .unwrap()
            .instances[0]
            .times[0] as u32
            / 86_400
    };
    assert_eq!([DateOrder::DayFirst, DateOrder::MonthFirst].map(first_day), [31, 1]);
    assert!(
        read(CLEAN.replace("case_id", "Ticket"))
            .unwrap_err()
            .contains("no column for case among its headings (Ticket,")
    );
    assert!(read(CLEAN.replace("14:00:00", "12:00:00")).unwrap_err().contains("row 3: the end"));
    assert!(read("<log><trace><event>").unwrap_err().contains("cut short"));
    assert!(read(CLEAN.replace("\n2,", "\n1.23457E+11,")).unwrap_err().contains("has rounded"));
    assert!(read("<log>".repeat(300)).unwrap_err().contains("limit of 200 levels"));
    assert!(read(CLEAN.replace("2024-02-", "24/02/")).unwrap_err().contains("year of two digits"));
    assert!(read(CLEAN.replace("Check", "\"Check")).unwrap_err().contains("line 2: a quote opens"));
}

#[test]
fn names_are_one_however_they_are_spaced_or_guarded() {
    let row = |name| format!("1,{name},2024-02-01 09:00,2024-02-01 10:00\n");
    let rows = ["'-Pay\u{a0}out", "-pay out", "-Pay  out"].map(row).concat();
    assert_eq!(read(format!("case,activity,start,end\n{rows}")).unwrap().activities, ["-Pay out"]);
}

#[test]
fn names_are_one_whether_accents_are_letters_or_marks() {
    let row = |name| format!("1,{name},2024-02-01 09:00,2024-02-01 10:00\n");
    let rows = ["Pru\u{308}fen", "pr\u{fc}fen", "\u{1112}\u{1161}", "\u{d558}"].map(row).concat();
    let log = read(format!("case,activity,start,end\n{rows}")).unwrap();
    assert_eq!(log.activities, ["Pr\u{fc}fen", "\u{d558}"]);
}

#[test]
fn a_workbook_that_unpacks_to_too_much_is_refused_unread() {
    let mut bytes = include_bytes!("../../../../tests/fixtures/jobs.xlsx").to_vec();
    // An entry of the central directory has its unpacked size at byte 24.
    let entry = bytes.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    bytes[entry + 24..][..4].copy_from_slice(&(3u32 << 30).to_le_bytes());
    assert!(read(bytes).unwrap_err().contains("limit of 2 GB unpacked"));
}

#[test]
fn an_endless_row_or_text_is_refused_at_its_limit() {
    for start in [CLEAN, "<log>"] {
        let message = read(start.to_owned() + &"a".repeat(17 << 20)).unwrap_err();
        assert!(message.contains("limit of 16 MB"), "{message}");
    }
}
