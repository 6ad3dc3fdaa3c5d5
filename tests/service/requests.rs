//! What is sent, where to, and what stays out of reports.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;

use crate::middleware::{CORRECT, Middleware};
use crate::support::{Ran, bucketproof, run};
use crate::{USUAL, check, decided};

const ONE_CASE: &str = "--capacity 5 --rate 2/s --only service/first-burst";

fn the_key_goes_where_it_is_asked_to() {
    for (path, flags, sent) in [
        ("/users/{key}/x", "--method=delete", "DELETE /users/bucketproof-"),
        ("/?a=1", "--key-query=api_key", "GET /?a=1&api_key=bucketproof-"),
        ("", "--header=Cookie:session={key}", "cookie: session=bucketproof-"),
        ("", r#"--body={"user":"{key}"}"#, r#"{"user":"bucketproof-"#),
        ("", "--key-header=X-Api-Key --method=POST", "content-length: 0"),
    ] {
        let served = CORRECT.serve();
        check(&format!("{}{path}", served.url), &format!("{ONE_CASE} {flags}"), 0);
        let requests = served.requests.lock().unwrap();
        assert!(requests.iter().all(|request| request.contains(sent)), "{requests:?}");
    }
}

fn it_sends_no_more_than_it_says() {
    let served = Middleware { capacity: 1e9, ..CORRECT }.serve();
    let ran = run(Path::new("."), format!("check --service {} {USUAL} --max-requests 400", served.url).split(' '));
    let most: usize = ran.stderr.split_once("at most ").unwrap().1.split(',').next().unwrap().parse().unwrap();
    assert!((1..=most).contains(&served.requests.lock().unwrap().len()) && most <= 400, "{ran:?}");
}

fn an_unexpected_status_is_never_an_admission() {
    for (status, flag) in
        [(401, "--header"), (404, "--admission-status 404"), (405, "--method"), (500, "--denial-status 500")]
    {
        let served = Middleware { statuses: [status; 2], ..CORRECT }.serve();
        let report = check(&served.url, USUAL, 2);
        assert!(report["error"].as_str().unwrap().contains(flag), "{report:#}");
        assert_eq!(served.requests.lock().unwrap().len(), 1);
    }
    let served = Middleware { statuses: [404, 403], ..CORRECT }.serve();
    check(&served.url, &format!("{ONE_CASE} --key-query k --admission-status 404 --denial-status 403"), 0);
}

fn a_redirect_is_not_followed() {
    let served =
        Middleware { statuses: [302; 2], headers: |_| "Location: /moved?t=hunter2\n".into(), ..CORRECT }.serve();
    let error = check(&served.url, USUAL, 2)["error"].to_string();
    assert!(error.contains("not followed: give --service /moved?t=HIDDEN"), "{error}");
    assert_eq!(served.requests.lock().unwrap().len(), 1);
}

fn credentials_stay_out_of_reports() {
    let (folder, served) = (tempfile::tempdir().unwrap(), Middleware { capacity: 9.0, ..CORRECT }.serve());
    let url = served.url.replace("//", "//me:hunter1@") + "/api?sig=hunter2&user={key}";
    let reports = ["r.json", "r.xml", "r.md", "r.html"];
    let flags = reports.map(|file| format!("--report {file}")).join(" ");
    let args = format!("check --service {url} {ONE_CASE} -H X-Tenant:hunter3 --body hunter4 {flags}");
    let ran = decided(folder.path(), &args, 1, |_| true);
    assert!(ran.stdout.contains("sig=HIDDEN&user={key}") && ran.stdout.contains("X-Tenant: HIDDEN"), "{ran:?}");
    for text in
        reports.map(|file| fs::read_to_string(folder.path().join(file)).unwrap()).into_iter().chain([ran.transcript()])
    {
        assert!(!text.contains("hunter"), "{text}");
    }
    let request = &served.requests.lock().unwrap()[0];
    assert!(
        ["authorization: Basic", "hunter2", "hunter3", "hunter4"].iter().all(|sent| request.contains(sent)),
        "{request}"
    );
}

fn a_config_takes_a_header_from_a_variable() {
    let (folder, served) = (tempfile::tempdir().unwrap(), Middleware { statuses: [401; 2], ..CORRECT }.serve());
    let config = format!(
        "[[implementation]]\nname = 'api'\nservice = '{}'\nquotas = [{{ capacity = 5, rate = 2 }}]\n\
         headers = {{ Authorization = 'Bearer ${{API_TOKEN}}' }}\n",
        served.url
    );
    fs::write(folder.path().join("bucketproof.toml"), config).unwrap();
    let unset = Ran::of(bucketproof(folder.path()).arg("check").env_remove("API_TOKEN")).exits(2);
    assert!(unset.stderr.contains("API_TOKEN, which is not set"), "{unset:?}");
    let ran = Ran::of(bucketproof(folder.path()).arg("check").env("API_TOKEN", "hunter2")).exits(2);
    assert!(served.requests.lock().unwrap()[0].contains("Bearer hunter2") && !ran.transcript().contains("hunter"));
}

fn mistakes_are_named_before_anything_is_sent() {
    let (folder, served) = (tempfile::tempdir().unwrap(), CORRECT.serve());
    let refused = |args: String, problem| {
        let ran = run(folder.path(), args.split(' ')).exits(2);
        assert!(ran.stderr.contains(problem) && !ran.transcript().contains("hunter"), "{ran:?}");
    };
    for (flags, problem) in [
        ("--key-header K", "--capacity"),
        ("--capacity 0.5 --rate 1", "at least 1"),
        ("--capacity 5 --rate 1 -H hunter2", "NAME: VALUE"),
        ("--capacity 5 --rate 1 -H K:hunter2 --key-header k", "given twice"),
        ("--capacity 5 --rate 1 --denial-status 42", "from 200 to 599"),
        ("--capacity 5 --rate 1 --time never", "no length of time"),
    ] {
        refused(format!("check --service {} {flags}", served.url), problem);
    }
    refused("check --service http://{key}.invalid --capacity 5 --rate 1".to_owned(), "cannot be in the host");
    for (keys, problem) in [
        ("service = 'URL'", "needs its one quota"),
        ("url = 'URL'\nkey_header = 'K'", "goes with `service`"),
        ("service = 'URL'\nheaders = 'Cookie: hunter2'", "write headers ="),
        ("service = 'URL'\nheaders = { X-Tenant = 'hunter2', }}", "bucketproof.toml"),
        ("service = 'URL'\nbody = \"\"\"\nhunter2 \\q\n\"\"\"", "bucketproof.toml:5"),
        ("service = 'URL'\ndenial_status = 'busy'", "wrong `denial_status`"),
    ] {
        let config = format!("[[implementation]]\nname = 'api'\n{}\n", keys.replace("URL", &served.url));
        fs::write(folder.path().join("bucketproof.toml"), config).unwrap();
        refused("check".to_owned(), problem);
    }
    assert!(served.requests.lock().unwrap().is_empty());
}

fn url_points_to_service() {
    let served = CORRECT.serve();
    let ran = run(Path::new("."), ["check", "--url", &served.url]).exits(2);
    assert!(ran.stderr.contains("use --service URL"), "{ran:?}");
    assert_eq!(served.requests.lock().unwrap().len(), 1);
}

pub fn trials() -> Vec<Trial> {
    trials![
        the_key_goes_where_it_is_asked_to,
        it_sends_no_more_than_it_says,
        an_unexpected_status_is_never_an_admission,
        a_redirect_is_not_followed,
        credentials_stay_out_of_reports,
        a_config_takes_a_header_from_a_variable,
        mistakes_are_named_before_anything_is_sent,
        url_points_to_service
    ]
}
