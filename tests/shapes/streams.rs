//! A stream that `keep` names goes on from where the last attempt left it. What is no stream needs
//! no `keep`. The refusals are among the compile errors' tests.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek, Write};
use std::pin::{Pin, pin};

use futures::{Stream, StreamExt};
use retry_runtime::retrying;

use super::{Flaky, in_both_forms, io, retry, run, send};

fn write_dot(mut sink: impl Write) -> io::Result<()> {
    sink.write_all(b".")
}

fn manifest() -> File {
    File::open(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")).unwrap()
}

in_both_forms! {
    #[test]
    fn a_kept_iterator_goes_on() {
        maybe_async! {
            #[retry(keep = (lent, owned))]
            fn take(flaky: &Flaky, lent: &mut dyn Iterator<Item = u32>, mut owned: impl Iterator<Item = u32>) -> io::Result<(u32, u32)> {
                let firsts = (lent.take(1).sum(), owned.by_ref().take(1).sum());
                flaky.call().map(|_| firsts)
            }
        }
        assert_eq!(finish!(take(&Flaky::failing(2), &mut (1..), 11..)).unwrap(), (3, 13));
    }

    #[test]
    fn a_kept_writer_can_be_passed_on() {
        maybe_async! {
            #[retry(keep = (direct, optional, owned))]
            fn dots(flaky: &Flaky, direct: &mut impl Write, optional: Option<&mut dyn Write>, mut owned: impl Write) -> io::Result<u32> {
                write_dot(direct)?;
                optional.map(write_dot).transpose()?;
                owned.flush()?;
                write_dot(owned)?;
                flaky.call()
            }
        }
        let [mut direct, mut optional, mut owned] = [vec![], vec![], vec![]];
        assert_eq!(finish!(dots(&Flaky::failing(2), &mut direct, Some(&mut optional), &mut owned)).unwrap(), 3);
        assert_eq!([direct, optional, owned], [b"..."; 3]);
    }

    #[test]
    fn a_kept_reader_that_is_rewound_gives_the_whole() {
        maybe_async! {
            #[retry(keep = (cursor, file))]
            fn read(flaky: &Flaky, cursor: &mut Cursor<&str>, mut file: &File) -> io::Result<String> {
                let mut text = String::new();
                cursor.rewind()?;
                file.rewind()?;
                BufReader::new(cursor).chain(file).read_to_string(&mut text)?;
                flaky.call().map(|_| text)
            }
        }
        let expected = "# ".to_owned() + &io::read_to_string(manifest()).unwrap();
        assert_eq!(finish!(read(&Flaky::failing(2), &mut Cursor::new("# "), &manifest())).unwrap(), expected);
    }

    #[test]
    fn kept_buffers_grow_and_maps_and_unread_files_need_no_keep() {
        type Bytes = Vec<u8>;
        maybe_async! {
            #[retry(keep = (bytes, text))]
            fn note(flaky: &Flaky, bytes: &mut Bytes, text: &mut String, counts: &mut HashMap<bool, u32>, file: &File) -> io::Result<u32> {
                write_dot(bytes)?;
                text.push('.');
                *counts.entry(file.metadata()?.is_file()).or_default() += 1;
                flaky.call()
            }
        }
        let (mut bytes, mut text, mut counts) = (vec![], String::new(), HashMap::new());
        assert_eq!(finish!(note(&Flaky::failing(2), &mut bytes, &mut text, &mut counts, &manifest())).unwrap(), 3);
        assert_eq!((bytes.len(), text.len(), counts[&true]), (3, 3, 3));
    }

    #[test]
    fn a_buffer_that_only_a_hook_changes_needs_no_keep() {
        struct Batch { queue: Vec<u32> }
        type Queue = VecDeque<u8>;
        type Text<'a> = &'a mut String;
        maybe_async! {
            #[retry(on_retry = |_, _| { queue.push_back(0); names.push("b".into()); text.push('.') })]
            fn read(flaky: &Flaky, queue: &mut Queue, names: &mut Vec<String>, text: Text<'_>) -> io::Result<String> {
                let mut batch = Batch { queue: vec![] };
                batch.queue.push(flaky.call()?);
                assert_eq!(*names, ["a", "b", "b"]);
                assert!(*text == ".." && !names[0].is_empty());
                Ok(format!("{text}{:?}{}{}", batch.queue, queue.len(), <[String]>::join(&*names, "")))
            }
        }
        let (mut queue, mut names, mut text) = (Queue::new(), vec!["a".into()], String::new());
        assert_eq!(finish!(read(&Flaky::failing(2), &mut queue, &mut names, &mut text)).unwrap(), "..[3]2abb");
    }

    #[test]
    fn overwriting_elements_needs_no_keep() {
        maybe_async! {
            #[retry]
            fn fill(flaky: &Flaky, bytes: &mut Vec<u8>, names: &mut [String], points: &mut Vec<(u8, u8)>) -> io::Result<u32> {
                b"abc".as_slice().read_exact(&mut bytes[..2])?;
                assert!(bytes.capacity() >= 2);
                names[0] = "z".into();
                for point in points.iter_mut() { point.0 = 1; }
                flaky.call()
            }
        }
        let (mut bytes, mut names, mut points) = (vec![0; 2], [String::new()], vec![(0, 0)]);
        assert_eq!(finish!(fill(&Flaky::failing(2), &mut bytes, &mut names, &mut points)).unwrap(), 3);
        assert_eq!((bytes, names, points), (b"ab".to_vec(), ["z".into()], vec![(1, 0)]));
    }

    #[test]
    fn a_buffer_that_is_cleared_first_or_replaced_needs_no_keep() {
        maybe_async! {
            #[retry]
            fn load(flaky: &Flaky, out: &mut Vec<u8>, token: &mut String, block: &mut Vec<u8>) -> io::Result<u32> {
                out.clear();
                b"ab".as_slice().read_exact(block)?;
                out.extend_from_slice(block);
                if token.is_empty() { *token = "new".into(); }
                flaky.call()
            }
        }
        let (mut out, mut token) = (vec![], String::new());
        assert_eq!(finish!(load(&Flaky::failing(2), &mut out, &mut token, &mut vec![0; 2])).unwrap(), 3);
        assert_eq!((out, token), (b"ab".to_vec(), "new".into()));
    }

    #[test]
    fn a_field_that_is_reset_first_or_is_no_buffer_needs_no_keep() {
        #[derive(Default)]
        struct Job { out: Vec<u8>, input: Cursor<&'static str>, seen: HashMap<u8, u8>, names: Vec<String> }
        #[repr(C, packed)]
        struct Header(u8, u32);
        maybe_async! {
            #[retry]
            fn work(flaky: &Flaky, job: &mut Job, header: &mut Header) -> io::Result<usize> {
                job.out.clear();
                job.input.rewind()?;
                job.input.read_to_end(&mut job.out)?;
                job.seen.extend([(1, 1)]);
                header.1 += 1;
                let known = job.names.len();
                let mut job = Job::default();
                job.names.push("local".into());
                flaky.call().map(|_| known + job.names.len())
            }
        }
        let (mut job, mut header) = (Job { input: Cursor::new("ab"), ..Job::default() }, Header(0, 0));
        assert_eq!(finish!(work(&Flaky::failing(2), &mut job, &mut header)).unwrap(), 1);
        assert_eq!((job.out, header.0, { header.1 }), (b"ab".to_vec(), 0, 3));
    }

    #[test]
    fn kept_readers_in_a_slice_go_on_and_unread_ones_need_no_keep() {
        maybe_async! {
            #[retry(keep = parts)]
            fn next(flaky: &Flaky, parts: &mut [Cursor<&str>], spares: &mut [Cursor<&str>]) -> io::Result<([u8; 1], usize)> {
                let mut byte = [0];
                parts[0].read_exact(&mut byte)?;
                flaky.call().map(|_| (byte, spares.len()))
            }
        }
        assert_eq!(finish!(next(&Flaky::failing(2), &mut [Cursor::new("abc")], &mut [])).unwrap(), (*b"c", 0));
    }

    #[test]
    fn a_type_that_is_only_named_file_needs_no_keep() {
        struct File(u32);
        fn size(file: &File) -> u32 { file.0 }
        maybe_async! { #[retry] fn upload(flaky: &Flaky, file: &File) -> io::Result<u32> { Ok(size(file) + flaky.call()?) } }
        assert_eq!(finish!(upload(&Flaky::failing(2), &File(10))).unwrap(), 13);
    }

    #[test]
    fn a_receiver_needs_no_keep() {
        trait Retried: Iterator<Item = u32> {
            maybe_async! { #[retry] fn next_even(&mut self) -> Option<u32> { self.next().filter(|number| number % 2 == 0) } }
        }
        impl Retried for std::ops::Range<u32> {}
        assert_eq!(finish!((1..9).next_even()), Some(2));
    }
}

#[test]
fn retrying_lets_a_kept_buffer_grow() {
    let (flaky, mut out) = (Flaky::failing(2), vec![]);
    retrying!(keep = out, backoff = "none", write_dot(&mut out).and(flaky.call())).unwrap();
    assert_eq!(out, b"...");
}

#[test]
fn retrying_needs_no_keep_for_a_stream_a_record_or_a_buffer_of_its_own() {
    let (flaky, mut source) = (Flaky::failing(2), Cursor::new("abc"));
    let (mut block, mut cleared, mut record) = (vec![0], String::new(), vec![]);
    let outcome = retrying!(backoff = "none", {
        let (mut own, length) = (vec![], |(_, mut text): (u8, String)| {
            text.push_str("ab");
            text.len()
        });
        Read::read_exact(&mut source, &mut block[..])?;
        own.extend_from_slice(&block);
        assert_eq!(io::empty().read(&mut block)?, 0);
        cleared.clear();
        cleared.push_str("once");
        record.push(length((0, String::new())));
        flaky.call().map(|_| own)
    });
    assert_eq!((outcome.unwrap(), cleared, record), (b"c".to_vec(), "once".into(), vec![2; 3]));
}

#[test]
fn a_kept_stream_goes_on() {
    #[retry(keep = events)]
    async fn first_even(mut events: Pin<&mut impl Stream<Item = u32>>) -> Option<u32> {
        events.next().await.filter(|number| number % 2 == 0)
    }
    assert_eq!(run(send(first_even(pin!(futures::stream::iter([1, 3, 4]))))), Some(4));
}
